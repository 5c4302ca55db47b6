#include "core/report/page.h"

static const char STYLE[] =
    "@page{size:A4;margin:16mm}"
    "body{font:14px/1.45 system-ui,'Segoe UI',Helvetica,Arial,sans-serif;color:#1c2530;"
    "background:#fff;max-width:740px;margin:32px auto;padding:0 16px;"
    "print-color-adjust:exact;-webkit-print-color-adjust:exact}"
    "h1{font-size:24px;line-height:1.2;margin:0 0 4px;overflow-wrap:anywhere}"
    "header{border-bottom:2px solid #1c2530;margin-bottom:16px}"
    "header p{margin:0 0 10px;color:#55616e}"
    "h2{font-size:17px;margin:28px 0 8px;padding-bottom:3px;border-bottom:1px solid #c9d0d8;"
    "break-after:avoid}"
    "p{margin:8px 0}"
    ".note,figcaption{font-size:12px;color:#55616e}"
    ".note{margin:4px 0 12px;break-before:avoid}"
    ".warning{border-left:4px solid #b45309;background:#fdf3e3;padding:6px 12px}"
    "table{border-collapse:collapse;width:100%;margin:12px 0 6px;font-size:12.5px;"
    "font-variant-numeric:tabular-nums;break-inside:avoid}"
    "th,td{padding:3px 6px;text-align:right;border-bottom:1px solid #e4e8ec}"
    "th{border-bottom:1px solid #1c2530;vertical-align:bottom;font-weight:600}"
    "th:first-child,td:first-child{text-align:left;padding-left:0}"
    "figure{display:inline-block;vertical-align:top;margin:10px 0;width:100%;break-inside:avoid}"
    "figure.half{width:48.5%;margin-right:1.4%}"
    "figure b{display:block;font-size:13px;color:#1c2530}"
    "figure>svg{width:100%;height:auto;font-size:11px}"
    "@media screen and (max-width:600px){figure.half{width:100%}table{display:block;overflow:auto}}"
    "@media print{body{margin:0;padding:0;max-width:none;font-size:12.5px}table{font-size:11px}}";

void page_text(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            buffer_print(out, "&#%d;", *text);
        else
            buffer_byte(out, *text);
    }
}

static void enclose(struct buffer *out, const char *before, const char *text, const char *after)
{
    buffer_text(out, before);
    page_text(out, text);
    buffer_text(out, after);
}

void page_begin(struct buffer *out, const char *title, const char *subtitle)
{
    buffer_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    enclose(out, "<title>", title, "</title>\n");
    buffer_print(out, "<style>%s</style>\n</head>\n<body>\n", STYLE);
    enclose(out, "<header><h1>", title, "</h1>");
    enclose(out, "<p>", subtitle, "</p></header>\n");
}

void page_end(struct buffer *out)
{
    buffer_text(out, "</body>\n</html>\n");
}

void page_heading(struct buffer *out, const char *text)
{
    enclose(out, "<h2>", text, "</h2>\n");
}

void page_paragraph(struct buffer *out, const char *text)
{
    enclose(out, "<p>", text, "</p>\n");
}

void page_note(struct buffer *out, const char *text)
{
    enclose(out, "<p class=\"note\">", text, "</p>\n");
}

void page_warning(struct buffer *out, const char *text)
{
    enclose(out, "<p class=\"warning\">", text, "</p>\n");
}

void page_table(struct buffer *out, const char *const *headings)
{
    buffer_text(out, "<table>\n<thead><tr>");
    for (; *headings; headings++)
        enclose(out, "<th scope=\"col\">", *headings, "</th>");
    buffer_text(out, "</tr></thead>\n");
}

void page_row(struct buffer *out, const char *const *cells)
{
    buffer_text(out, "<tr>");
    for (; *cells; cells++)
        enclose(out, "<td>", *cells, "</td>");
    buffer_text(out, "</tr>\n");
}

void page_table_end(struct buffer *out)
{
    buffer_text(out, "</table>\n");
}

void page_figure(struct buffer *out, const char *title, int width, int height)
{
    buffer_text(out, width <= PAGE_HALF_WIDTH ? "<figure class=\"half\">" : "<figure>");
    enclose(out, "<b>", title, "</b>");
    buffer_print(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\"", width, height);
    enclose(out, " aria-label=\"", title, "\">\n");
}

/* No space may follow, or two halves would not fit on a line. */
void page_figure_end(struct buffer *out, const char *caption)
{
    enclose(out, "</svg><figcaption>", caption, "</figcaption></figure>");
}
