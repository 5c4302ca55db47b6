#include "core/base/member.h"
#include "core/train/causal/picture.h"
#include "core/train/causal/report.h"

static void write_name(struct buffer *out, const char *name)
{
    buffer_byte(out, '"');
    for (; *name; name++) {
        if (*name == '"' || *name == '\\')
            buffer_byte(out, '\\');
        buffer_byte(out, *name);
    }
    buffer_byte(out, '"');
}

static const char *arrow_for(char mark)
{
    return mark == '-' ? "none" : mark == 'o' ? "odot" : "normal";
}

void causal_write_dot(const json_t *artefact, struct buffer *out)
{
    const json_t *graph = member_at(artefact, "about.training.graph"), *variable, *edge;
    buffer_text(out, "digraph causal {\n"
                     "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n"
                     "  edge [dir=both];\n");
    MEMBER_EACH (variable, member_at(graph, "variables")) {
        buffer_text(out, "  ");
        write_name(out, member_text(variable, "name"));
        buffer_print(out, " [fillcolor=\"%s\"];\n", picture_fill(member_text(variable, "role")));
    }
    MEMBER_EACH (edge, member_at(graph, "edges")) {
        const char *marks = member_text(edge, "marks");
        buffer_text(out, "  ");
        write_name(out, member_text(edge, "from"));
        buffer_text(out, " -> ");
        write_name(out, member_text(edge, "to"));
        buffer_print(out, " [arrowtail=%s, arrowhead=%s%s];\n", arrow_for(marks[0]),
                     arrow_for(marks[2]), picture_is_firm(edge) ? "" : ", style=dashed");
    }
    buffer_byte(out, '}');
}
