openapi: 3.1.0
info:
  title: oncorisk
  version: 0.1.0
  description: >-
    Cancer-risk scores that are explained, versioned and on the record. For research use.
    `x-roles` lists the roles that admit a key to a call; any one will do. Clients must ignore
    members of a reply that they do not know.
security:
  - key: []
tags:
  - name: scores
  - name: validation
  - name: models
  - name: audit
  - name: keys
  - name: fhir
  - name: cds-hooks
  - name: inference
    description: The Open Inference Protocol.
  - name: operations

paths:
  /v1/models/{name}/score:
    post:
      operationId: score
      tags: [scores]
      summary: Score one patient
      description: The reply leaves only after its audit entry is on disk.
      x-roles: [score]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Version"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScoreRequest"}
            example:
              subject: MRN-0042
              inputs: {years_quit: 3, vessel_count: 9, nodule_count: 2}
          multipart/form-data:
            schema:
              type: object
              required: [genotypes]
              additionalProperties: false
              properties:
                genotypes: {$ref: "#/components/schemas/GenotypeFile"}
                request:
                  type: object
                  description: A ScoreRequest, in which `inputs` may be left out.
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Score"}
            application/fhir+json:
              schema: {$ref: "#/components/schemas/FhirResource"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/batch:
    post:
      operationId: scoreBatch
      tags: [scores]
      summary: Score a list
      description: >-
        A row out for each row in, in order and in the same format, each with its audit entry. The
        body may be gzipped. A file that fails as a whole is refused before any row is scored. A
        retry is 409 while the first request runs, and finishes the batch if that was aborted.
      x-roles: [score]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Version"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Column"
        - $ref: "#/components/parameters/Value"
        - $ref: "#/components/parameters/Set"
        - $ref: "#/components/parameters/Missing"
        - $ref: "#/components/parameters/Decimal"
        - name: build
          in: query
          description: This and the next three are a ScoreRequest's `genotype_options`.
          schema: {enum: [GRCh37, GRCh38]}
        - {name: strand, in: query, schema: {enum: [unknown, plus]}}
        - {name: absent, in: query, schema: {enum: [missing, reference]}}
        - {name: hard_calls, in: query, schema: {type: boolean}}
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: |
              subject,years_quit,vessel_count,nodule_count
              0042,3,9,2
          application/x-ndjson:
            schema: {type: string, description: "A ScoreRequest, or a flat object, on each line."}
          application/octet-stream:
            schema: {type: string, description: "For a genetic model, also a VCF or BCF."}
          multipart/form-data:
            schema:
              type: object
              required: [genotypes]
              additionalProperties: false
              properties:
                genotypes: {$ref: "#/components/schemas/GenotypeFile"}
                covariates:
                  type: string
                  contentMediaType: text/csv
                  description: The other inputs, with each sample's id as `subject`.
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/batch/preview:
    post:
      operationId: previewBatch
      tags: [scores]
      summary: See how a list's columns would be read
      description: >-
        Takes the first 4 MiB of a list, or less, with the query parameters of a batch. It looks at
        1,000 rows, scores none and stores nothing.
      x-roles: [score, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Version"
        - $ref: "#/components/parameters/Column"
        - $ref: "#/components/parameters/Value"
        - $ref: "#/components/parameters/Set"
        - $ref: "#/components/parameters/Missing"
        - $ref: "#/components/parameters/Decimal"
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: |
              subject,years_quit,vessels
              0042,3,9
      responses:
        "200":
          description: The columns of a CSV file. NDJSON has none.
          content:
            application/json:
              schema:
                type: object
                required: [format, columns]
                properties:
                  format: {enum: [csv, ndjson]}
                  columns:
                    type: array
                    items:
                      type: object
                      required: [name, input, values, refused]
                      properties:
                        name: {type: string}
                        input: {type: [string, "null"], description: What it would feed.}
                        values:
                          type: array
                          items: {type: string}
                          description: Its first 12 distinct values.
                        refused:
                          type: array
                          items: {type: string}
                          description: The first 12 that the input does not take.
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}:
    get:
      operationId: getBatch
      tags: [scores]
      summary: Read a batch's result again
      description: >-
        The role `score` reads its own client's batches. The read is audited. A batch that is
        running or was aborted is 409.
      x-roles: [score, audit]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/assess:
    post:
      operationId: assess
      tags: [scores]
      summary: Score one patient with every model that applies
      description: Synthetic models never take part. Each result has its own audit entry.
      x-roles: [score]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScoreRequest"}
            example:
              inputs: {years_quit: 3, vessel_count: 9, nodule_count: 2}
      responses:
        "200":
          description: The results, and why each other model has none.
          content:
            application/json:
              schema:
                type: object
                required: [results, not_scored]
                properties:
                  results:
                    type: array
                    items: {$ref: "#/components/schemas/Score"}
                  not_scored:
                    type: array
                    items:
                      type: object
                      required: [model, version, status, missing]
                      properties:
                        model: {type: string}
                        version: {type: integer}
                        status: {enum: [not_applicable, incomplete, invalid]}
                        reason: {type: string}
                        missing:
                          type: array
                          items: {type: string}
                        errors: {$ref: "#/components/schemas/Errors"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/scores/search:
    post:
      operationId: searchScores
      tags: [scores]
      summary: Find past results, newest first
      description: The role `score` finds its own client's results. The search is audited.
      x-roles: [score, audit]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                subject: {type: string, minLength: 1, maxLength: 256, description: Matched exactly.}
                client: {type: string, description: "With the role `audit`, every client if absent."}
                model: {type: string}
                version: {type: integer, minimum: 1, description: Needs `model`.}
                band: {type: string}
                status: {enum: [scored, estimated, bounded, not_applicable, invalid]}
                from: {type: string, description: "An RFC 3339 time, or a date for midnight UTC."}
                to: {type: string, description: "The same, and itself left out."}
                limit: {type: integer, minimum: 1, maximum: 200, default: 50}
                cursor: {type: integer, minimum: 1, description: The last page's `next`.}
            example: {subject: MRN-0042}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [scores, next]
                properties:
                  scores:
                    type: array
                    items: {$ref: "#/components/schemas/PastScore"}
                  next:
                    type: [integer, "null"]
                    description: The next page's `cursor`, if this one is full.
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/scores/{id}:
    get:
      operationId: getScore
      tags: [scores]
      summary: Read a past result, with its inputs
      description: The role `score` reads its own client's results. The read is audited.
      x-roles: [score, audit]
      parameters:
        - $ref: "#/components/parameters/ScoreId"
      responses:
        "200":
          description: The result as it was given, or the refusal.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PastScore"}
            application/fhir+json:
              schema: {$ref: "#/components/schemas/FhirResource"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/scores/{id}/replay:
    post:
      operationId: replayScore
      tags: [scores]
      summary: Compute a past result again, on its own version
      description: It works on a withdrawn version too. It is audited, and adds no result.
      x-roles: [score, audit]
      parameters:
        - $ref: "#/components/parameters/ScoreId"
      responses:
        "200":
          description: Both results.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Replay"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/evaluate:
    post:
      operationId: evaluate
      tags: [validation]
      summary: Validate a model on a cohort's outcomes
      description: >-
        The body is read as a batch is, with a column for the outcome. Nothing of it is kept: one
        audit entry records the number of rows.
      x-roles: [score, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Version"
        - name: outcome
          in: query
          required: true
          description: The column that says who is a case, or had the event.
          schema: {type: string}
          example: cancer
        - name: case
          in: query
          description: The value that marks a case, if that is not 1 or a word such as yes.
          schema: {type: string}
        - name: time
          in: query
          description: The column of follow-up times.
          schema: {type: string}
        - name: time_unit
          in: query
          description: What it counts, if its heading does not say.
          schema: {enum: [days, weeks, months, years]}
        - name: horizon
          in: query
          description: The time by which events count, in that unit. By default the model's own.
          schema: {type: number, exclusiveMinimum: 0}
        - name: against
          in: query
          description: A column, or else a model, to compare with.
          schema: {type: string}
        - name: against_version
          in: query
          description: The version to compare with, of `against` or else of this model.
          schema: {type: integer, minimum: 1}
        - name: type
          in: query
          description: What the column `against` holds. By default a probability if all of it is from 0 to 1.
          schema: {enum: [probability, index]}
        - name: by
          in: query
          description: The column of subgroups.
          schema: {type: string}
        - name: design
          in: query
          description: With `case-control`, what needs the true prevalence is left out.
          schema: {enum: [cohort, case-control], default: cohort}
        - name: cuts
          in: query
          description: Rising scores with commas between, in place of the model's bands.
          schema: {type: string}
        - name: top
          in: query
          description: Adds the cut that takes this many of the highest scores.
          schema: {type: integer, minimum: 1}
        - name: bootstrap
          in: query
          description: Replicates for bootstrap intervals and tests of the AUC.
          schema: {type: integer, minimum: 100, maximum: 100000}
        - name: seed
          in: query
          description: Of the bootstrap.
          schema: {type: integer, minimum: 0, default: 1}
        - name: format
          in: query
          description: With `html`, the reply is the printable report.
          schema: {enum: [json, html], default: json}
        - $ref: "#/components/parameters/Column"
        - $ref: "#/components/parameters/Value"
        - $ref: "#/components/parameters/Set"
        - $ref: "#/components/parameters/Missing"
        - $ref: "#/components/parameters/Decimal"
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: |
              years_quit,vessel_count,nodule_count,cancer
              3,9,2,1
              12,1,4,0
          application/x-ndjson:
            schema: {type: string, description: A flat object on each line.}
      responses:
        "200":
          description: The statistics, or the report.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Evaluation"}
            text/html:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/scores/{id}/outcome:
    parameters:
      - $ref: "#/components/parameters/ScoreId"
    post:
      operationId: postOutcome
      tags: [validation]
      summary: Say what became of a score's patient
      description: >-
        For the client that asked for the score. It replaces any earlier outcome of that score, so
        it is safe to repeat.
      x-roles: [score]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [event, date]
              properties:
                event: {type: boolean}
                date: {type: string, description: "Of the event, or else of the last follow-up."}
            example: {event: false, date: "2027-01-04"}
      responses:
        "200": {$ref: "#/components/responses/PatientOutcome"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: getOutcome
      tags: [validation]
      summary: Read a score's outcome
      description: The role `score` reads its own client's. The read is audited.
      x-roles: [score, audit]
      responses:
        "200": {$ref: "#/components/responses/PatientOutcome"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/outcomes:
    post:
      operationId: postOutcomes
      tags: [validation]
      summary: Post a list of outcomes
      description: >-
        A table with the columns `id`, `event` and `date`. Every row is checked before any is
        recorded. It is safe to repeat.
      x-roles: [score]
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: |
              id,event,date
              17-9c41e2a07b,yes,2027-01-04
          application/x-ndjson:
            schema: {type: string, description: A flat object on each line.}
      responses:
        "200":
          description: How many rows were recorded, and how many passed over.
          content:
            application/json:
              schema:
                type: object
                required: [recorded, blank, erased]
                properties:
                  recorded: {type: integer}
                  blank: {type: integer, description: Rows whose event is blank.}
                  erased: {type: integer, description: Rows whose score is erased.}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/monitoring:
    get:
      operationId: monitor
      tags: [validation]
      summary: Each version's discrimination, calibration and drift on the patients that it scored
      description: The role `score` sees its own client's patients. The call is audited.
      x-roles: [score, audit]
      parameters:
        - $ref: "#/components/parameters/Name"
        - name: version
          in: query
          description: Only this one.
          schema: {type: integer, minimum: 1}
        - name: client
          in: query
          description: With the role `audit`, every client if absent.
          schema: {type: string}
        - name: horizon_years
          in: query
          description: By when events count. By default each version's own.
          schema: {type: number, minimum: 0.01, maximum: 100}
        - name: recent_days
          in: query
          description: The scores that drift holds against the earlier ones.
          schema: {type: integer, minimum: 1, default: 90}
        - name: from
          in: query
          description: Only scores from this day on.
          schema: {type: string, format: date}
        - name: to
          in: query
          description: Only scores before this day.
          schema: {type: string, format: date}
      responses:
        "200":
          description: One item for each version that has results.
          content:
            application/json:
              schema:
                type: object
                required: [model, client, last_entry, recent_days, erased, versions]
                properties:
                  erased: {type: integer, description: Results that are erased or have expired.}
                  versions: {type: array, items: {$ref: "#/components/schemas/Monitoring"}}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models:
    get:
      operationId: listModels
      tags: [models]
      summary: List the models
      description: An admin also sees models that have no active version.
      x-roles: [score, audit, admin]
      responses:
        "200":
          description: Each model's active version.
          content:
            application/json:
              schema:
                type: object
                required: [models]
                properties:
                  models:
                    type: array
                    items: {$ref: "#/components/schemas/ModelSummary"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}:
    get:
      operationId: getModel
      tags: [models]
      summary: Read a model's card
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Version"
      responses:
        "200":
          description: Meaning, equation, sources, the inputs' schema and an example.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelCard"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions:
    parameters:
      - $ref: "#/components/parameters/Name"
    get:
      operationId: listVersions
      tags: [models]
      summary: List a model's versions
      x-roles: [score, audit, admin]
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [versions]
                properties:
                  versions:
                    type: array
                    items: {$ref: "#/components/schemas/Version"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: uploadVersion
      tags: [models]
      summary: Upload an artefact
      description: It must pass its own checks. Uploading never activates.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/DryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Artefact"}
      responses:
        "200": {$ref: "#/components/responses/NotAdded"}
        "201": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions/fetch:
    post:
      operationId: fetchVersion
      tags: [models]
      summary: Upload an artefact by its URL
      description: Only from the daemon's `--fetch-hosts`. Redirects are not followed.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/DryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url, sha256]
              additionalProperties: false
              properties:
                url: {type: string}
                sha256: {$ref: "#/components/schemas/Hash"}
      responses:
        "200": {$ref: "#/components/responses/NotAdded"}
        "201": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
        "502":
          description: The host failed, redirected, or went past the limit of time or size.
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}

  /v1/models/{name}/versions/{version}/artefact:
    get:
      operationId: getArtefact
      tags: [models]
      summary: Download a version's artefact
      x-roles: [audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
      responses:
        "200":
          description: The bytes as uploaded.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Artefact"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions/{version}/difference:
    get:
      operationId: getDifference
      tags: [models]
      summary: List what a version changes
      x-roles: [audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
        - $ref: "#/components/parameters/From"
      responses:
        "200":
          description: The changes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Difference"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions/{version}/impact:
    post:
      operationId: reportImpact
      tags: [models]
      summary: Sum up what this version would make of another's stored results
      description: It names no patient, and is audited.
      x-roles: [audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
        - $ref: "#/components/parameters/From"
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Impact"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions/{version}/withdraw:
    post:
      operationId: withdrawVersion
      tags: [models]
      summary: Stop a version from scoring, for good
      description: Its results stay readable and are marked. A second call changes nothing.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              additionalProperties: false
              properties:
                reason:
                  type: string
                  minLength: 1
                  maxLength: 500
                  description: Stored in the clear and shown to callers.
                breaking:
                  type: boolean
                  description: Needed for the active version, since the model then scores nobody.
            example: {reason: A weight was mistyped.}
      responses:
        "200": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/versions/{version}/recall:
    post:
      operationId: recallSubjects
      tags: [models]
      summary: List this version's results that differ under its replacement
      description: Those that cannot be replayed are listed too. The call is audited.
      x-roles: [audit]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
        - name: to
          in: query
          description: The replacement, if not the active version.
          schema: {type: integer, minimum: 1}
      responses:
        "200":
          description: The whole list, with the impact report.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Recall"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models/{name}/active:
    get:
      operationId: getActiveVersion
      tags: [models]
      summary: Say which version is active
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200":
          description: The active version, and the one that a roll-back would go to.
          headers:
            ETag:
              description: The active version's number in quotes, or `"0"` for none.
              schema: {type: string}
          content:
            application/json:
              schema:
                type: object
                required: [model, version, previous]
                properties:
                  model: {type: string}
                  version: {type: [integer, "null"]}
                  previous: {type: [integer, "null"]}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: activateVersion
      tags: [models]
      summary: Activate a version, or roll back to one
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/DryRun"
        - name: If-Match
          in: header
          description: The ETag of the version to replace. If another is active, the reply is 412.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version]
              additionalProperties: false
              properties:
                version: {type: integer, minimum: 1}
                breaking:
                  type: boolean
                  description: Needed if the version asks for more, or loses an output or a band.
            example: {version: 1}
      responses:
        "200": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/audit:
    get:
      operationId: listAudit
      tags: [audit]
      summary: Page through the audit log
      description: Only what is stored in the clear, so no patient data.
      x-roles: [audit]
      parameters:
        - {name: after, in: query, schema: {type: integer, minimum: 0}}
        - {name: before, in: query, schema: {type: integer, minimum: 1}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: order, in: query, schema: {enum: [oldest, newest], default: oldest}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [entries, next, total]
                properties:
                  entries:
                    type: array
                    items: {$ref: "#/components/schemas/AuditEntry"}
                  next:
                    type: [integer, "null"]
                    description: The next page's `after` or, newest first, its `before`.
                  total: {type: integer}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/audit/head:
    get:
      operationId: getAuditHead
      tags: [audit]
      summary: Get the log's signed head, to keep elsewhere
      x-roles: [audit, admin]
      responses:
        "200":
          description: The last entry's number and hash, signed with Ed25519.
          content:
            application/json:
              schema:
                type: object
                required: [number, hash, signed_at, public_key, signature]
                properties:
                  number: {type: integer}
                  hash: {$ref: "#/components/schemas/Hash"}
                  signed_at: {$ref: "#/components/schemas/Time"}
                  public_key: {type: string, pattern: "^[0-9a-f]{64}$"}
                  signature: {type: string, pattern: "^[0-9a-f]{128}$"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/audit/verify:
    post:
      operationId: verifyAudit
      tags: [audit]
      summary: Check every entry against the chain
      description: It is audited. Only a head that was kept elsewhere can show a cut tail.
      x-roles: [audit]
      responses:
        "200":
          description: What the check found.
          content:
            application/json:
              schema:
                type: object
                required: [intact, entries, erased, fault]
                properties:
                  intact: {type: boolean}
                  entries: {type: integer, description: How many were read.}
                  erased: {type: integer}
                  fault: {type: [string, "null"], description: Names the first bad entry.}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/audit/export:
    get:
      operationId: exportAudit
      tags: [audit]
      summary: Export the audit log
      description: Only what is stored in the clear, which is enough to verify it. It is audited.
      x-roles: [audit]
      parameters:
        - {name: after, in: query, schema: {type: integer, minimum: 0}}
        - {name: action, in: query, schema: {type: string}, example: erase}
      responses:
        "200":
          description: An `AuditEntry` a line, oldest first.
          content:
            application/x-ndjson: {}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/erasures:
    post:
      operationId: erase
      tags: [audit]
      summary: Erase a subject's data
      description: It cannot be undone. A subject of whom nothing is stored is a 404.
      x-roles: [admin]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              oneOf: [{required: [client, subject]}, {required: [ids]}]
              properties:
                client: {type: string}
                subject: {type: string}
                ids:
                  type: array
                  items: {type: string}
                  description: Entries to erase. One that this log does not hold is a 422.
                again:
                  type: boolean
                  description: Repeats earlier erasures, passing over ids that a restore has lost.
            example: {client: admin, subject: MRN-0042}
      responses:
        "200": {$ref: "#/components/responses/Erasure"}
        "202": {$ref: "#/components/responses/Erasure"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/keys:
    get:
      operationId: listKeys
      tags: [keys]
      summary: List the keys
      x-roles: [admin]
      responses:
        "200":
          description: Revoked ones included.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys:
                    type: array
                    items: {$ref: "#/components/schemas/Key"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createKey
      tags: [keys]
      summary: Create a key
      x-roles: [admin]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [client, roles]
              additionalProperties: false
              properties:
                client:
                  type: string
                  minLength: 1
                  maxLength: 64
                  description: Owns the results, retries and subjects of all its keys.
                roles:
                  type: array
                  minItems: 1
                  items: {$ref: "#/components/schemas/Role"}
            example: {client: clinic, roles: [score]}
      responses:
        "201": {$ref: "#/components/responses/Key"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/keys/current:
    get:
      operationId: getCurrentKey
      tags: [keys]
      summary: Describe the caller's own key
      x-roles: [score, audit, admin, metrics]
      responses:
        "200": {$ref: "#/components/responses/Key"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/keys/{id}:
    delete:
      operationId: revokeKey
      tags: [keys]
      summary: Revoke a key, at once
      x-roles: [admin]
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /fhir/metadata:
    get:
      operationId: fhirMetadata
      tags: [fhir]
      summary: Read the CapabilityStatement
      security: []
      parameters:
        - {name: _format, in: query, description: Ignored; replies are JSON., schema: {type: string}}
      responses:
        "200":
          description: The CapabilityStatement.
          content:
            application/fhir+json:
              schema: {$ref: "#/components/schemas/FhirResource"}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /fhir/$assess:
    post:
      operationId: fhirAssess
      tags: [fhir]
      summary: Assess the patient in a Bundle
      x-roles: [score]
      parameters:
        - {name: model, in: query, description: This model alone., schema: {type: string}}
        - {name: _format, in: query, description: Ignored; replies are JSON., schema: {type: string}}
      requestBody:
        required: true
        description: A Bundle, or Parameters with `bundle` and optionally `patient` and `date`.
        content:
          application/fhir+json:
            schema: {$ref: "#/components/schemas/FhirResource"}
      responses:
        "200":
          description: A Bundle of RiskAssessments, the inputs that were found, and any issues.
          content:
            application/fhir+json:
              schema: {$ref: "#/components/schemas/FhirResource"}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /fhir/RiskAssessment/{id}:
    get:
      operationId: fhirRiskAssessment
      tags: [fhir]
      summary: Read a past result as a RiskAssessment
      x-roles: [score, audit]
      parameters:
        - $ref: "#/components/parameters/ScoreId"
        - {name: _format, in: query, description: Ignored; replies are JSON., schema: {type: string}}
      responses:
        "200":
          description: The RiskAssessment.
          content:
            application/fhir+json:
              schema: {$ref: "#/components/schemas/FhirResource"}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /cds-services:
    get:
      operationId: cdsDiscovery
      tags: [cds-hooks]
      summary: List the CDS services
      security: []
      responses:
        "200":
          description: The services and what each needs prefetched.
          content:
            application/json:
              schema: {type: object, required: [services]}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /cds-services/lung-screening:
    post:
      operationId: cdsLungScreening
      tags: [cds-hooks]
      summary: Advise on lung screening
      description: A configured client's JWT will do in place of a key. Missing prefetch is a 412.
      x-roles: [score]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [hook, hookInstance, context]}
      responses:
        "200":
          description: One card, or none.
          content:
            application/json:
              schema: {type: object, required: [cards]}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /cds-services/lung-screening/feedback:
    post:
      operationId: cdsFeedback
      tags: [cds-hooks]
      summary: Record what became of cards
      description: A configured client's JWT will do in place of a key.
      x-roles: [score]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [feedback]}
      responses:
        "200":
          description: How many were recorded.
          content:
            application/json:
              schema: {type: object, required: [recorded]}
        4XX: {$ref: "#/components/responses/Outcome"}
        "503": {$ref: "#/components/responses/Outcome"}

  /v2:
    get:
      operationId: inferenceServer
      tags: [inference]
      summary: Describe the server
      security: []
      responses:
        "200": {$ref: "#/components/responses/InferenceServer"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/:
    get:
      operationId: inferenceServerWithSlash
      tags: [inference]
      summary: Describe the server
      security: []
      responses:
        "200": {$ref: "#/components/responses/InferenceServer"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/health/live:
    get:
      operationId: inferenceLive
      tags: [inference]
      summary: Whether the daemon is running
      security: []
      responses:
        "200": {$ref: "#/components/responses/InferenceHealth"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/health/ready:
    get:
      operationId: inferenceReady
      tags: [inference]
      summary: Whether the daemon can score
      security: []
      responses:
        "200": {$ref: "#/components/responses/InferenceHealth"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}:
    get:
      operationId: inferenceModel
      tags: [inference]
      summary: List the tensors of the active version
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/InferenceModel"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}/ready:
    get:
      operationId: inferenceModelReady
      tags: [inference]
      summary: Whether the active version can score
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
      responses:
        "200": {$ref: "#/components/responses/InferenceHealth"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}/infer:
    post:
      operationId: infer
      tags: [inference]
      summary: Score rows with the active version
      x-roles: [score]
      parameters:
        - $ref: "#/components/parameters/Name"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InferenceRequest"}
      responses:
        "200": {$ref: "#/components/responses/Inference"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}/versions/{version}:
    get:
      operationId: inferenceModelVersion
      tags: [inference]
      summary: List the tensors of a version
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
      responses:
        "200": {$ref: "#/components/responses/InferenceModel"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}/versions/{version}/ready:
    get:
      operationId: inferenceModelVersionReady
      tags: [inference]
      summary: Whether a version can score
      x-roles: [score, audit, admin]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
      responses:
        "200": {$ref: "#/components/responses/InferenceHealth"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /v2/models/{name}/versions/{version}/infer:
    post:
      operationId: inferVersion
      tags: [inference]
      summary: Score rows with a version
      x-roles: [score]
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/VersionInPath"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InferenceRequest"}
      responses:
        "200": {$ref: "#/components/responses/Inference"}
        4XX: {$ref: "#/components/responses/InferenceError"}
        "503": {$ref: "#/components/responses/InferenceError"}

  /healthz:
    get:
      operationId: health
      tags: [operations]
      summary: Whether the daemon is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        4XX: {$ref: "#/components/responses/Refused"}

  /readyz:
    get:
      operationId: readiness
      tags: [operations]
      summary: Whether it can score
      security: []
      responses:
        "200": {$ref: "#/components/responses/Ok"}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /metrics:
    get:
      operationId: metrics
      tags: [operations]
      summary: Figures for Prometheus
      x-roles: [metrics]
      responses:
        "200":
          description: The text format.
          content:
            text/plain: {}
        4XX: {$ref: "#/components/responses/Refused"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /:
    get:
      operationId: console
      tags: [operations]
      summary: The web console
      security: []
      responses:
        "200":
          description: Its one page.
          content:
            text/html: {}
        4XX: {$ref: "#/components/responses/Refused"}

  /console/{file}:
    get:
      operationId: consoleFile
      tags: [operations]
      summary: A script, style sheet or icon of the console
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}, example: main.js}
      responses:
        "200":
          description: The file.
          content:
            text/javascript: {}
            text/css: {}
            image/svg+xml: {}
        4XX: {$ref: "#/components/responses/Refused"}

  /openapi.yaml:
    get:
      operationId: openapi
      tags: [operations]
      summary: This file
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        4XX: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    key: {type: http, scheme: bearer}

  parameters:
    Name: {name: name, in: path, required: true, schema: {type: string}, example: lccm}
    ScoreId: {name: id, in: path, required: true, schema: {type: string}}
    VersionInPath: {name: version, in: path, required: true, schema: {type: integer, minimum: 1}}
    Version:
      name: version
      in: query
      description: In place of the active one. Only an admin may name one that has never been active.
      schema: {type: integer, minimum: 1}
    From:
      name: from
      in: query
      description: The version to compare with, if not the one that is or was last active.
      schema: {type: integer, minimum: 1}
    DryRun:
      name: dry_run
      in: query
      description: Makes every check, and changes nothing.
      schema: {type: boolean}
    Column:
      name: column
      in: query
      description: "`INPUT=COLUMN` reads an input, or `subject` or `user`, from that column."
      schema: {type: array, items: {type: string}}
    Value:
      name: value
      in: query
      description: "`INPUT:WRITTEN=MEANT` translates a value."
      schema: {type: array, items: {type: string}}
    Set:
      name: set
      in: query
      description: "`INPUT=VALUE` gives every row that value. `NA` is unknown."
      schema: {type: array, items: {type: string}}
    Missing:
      name: missing
      in: query
      description: Another word or code for unknown.
      schema: {type: array, items: {type: string}}
    Decimal:
      name: decimal
      in: query
      description: The decimal mark, if the file leaves it in doubt.
      schema: {enum: [point, comma]}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        For 24 hours, the same client's same request under this key gets the first answer and adds
        no entry. Another request under it is a 422.
      schema: {type: string, minLength: 1, maxLength: 255}

  responses:
    Refused:
      description: The request is at fault. `type` says how.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
        application/fhir+json:
          schema: {$ref: "#/components/schemas/FhirResource"}
    Batch:
      description: >-
        The columns are `subject`, `status`, each output, `band`, each output's `_low` and `_high`,
        `ask`, `question`, `message`, `warnings`, `id`, `model`, `version` and `evidence`. Names in
        the headers are percent-encoded.
      headers:
        Location: {description: Where to read this result again., schema: {type: string}}
        Oncorisk-Batch-Id: {schema: {type: string}}
        Oncorisk-Counts:
          schema: {type: string}
          example: rows=3, scored=2, estimated=0, bounded=1, not_applicable=0, invalid=0, erased=0, to_ask=1
        Oncorisk-Bands:
          schema: {type: string}
          example: likely-benign=1, follow-up=1
        Oncorisk-Unused-Columns:
          schema: {type: string}
          example: postcode, home%20phone
        Oncorisk-Withdrawn:
          description: Present once the version that scored the batch has been withdrawn.
          schema: {type: string, enum: ["true"]}
      content:
        text/csv:
          schema: {type: string}
        application/x-ndjson:
          schema: {type: string}
    Unavailable:
      description: Overloaded, shutting down or unable to write the audit log. See `Retry-After`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
        application/fhir+json:
          schema: {$ref: "#/components/schemas/FhirResource"}
    Outcome:
      description: An OperationOutcome that says why the call failed.
      content:
        application/fhir+json:
          schema: {$ref: "#/components/schemas/FhirResource"}
    InferenceError:
      description: Why the call failed.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
    InferenceServer:
      description: The server.
      content:
        application/json:
          schema:
            type: object
            required: [name, version, extensions]
    InferenceHealth:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [ready]
    InferenceModel:
      description: The tensors that it takes and gives.
      content:
        application/json:
          schema:
            type: object
            required: [name, versions, platform, inputs, outputs]
            properties:
              versions: {type: array, items: {type: string}}
              inputs: {type: array, items: {$ref: "#/components/schemas/Tensor"}}
              outputs: {type: array, items: {$ref: "#/components/schemas/Tensor"}}
    Inference:
      description: One element for each row. A row with no number has null, and `status` says why.
      content:
        application/json:
          schema:
            type: object
            required: [model_name, model_version, id, outputs]
            properties:
              model_version: {type: string}
              id: {type: string}
              outputs: {type: array, items: {$ref: "#/components/schemas/Tensor"}}
    Ok:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {const: ok}
    Version:
      description: The version.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Version"}
    Erasure:
      description: Erased. With 202, a long read holds up the purge, which follows when that ends.
      content:
        application/json:
          schema:
            type: object
            required: [entries, erased, scores, purged]
            properties:
              entries:
                type: array
                items: {$ref: "#/components/schemas/AuditEntry"}
                description: The entries that log the erasure.
              erased: {type: integer, description: How many entries were erased.}
              scores: {type: integer, description: How many of those were a model's results.}
              purged: {type: boolean, description: Whether no copy is left in the files.}
    PatientOutcome:
      description: The outcome as it is recorded.
      content:
        application/json:
          schema:
            type: object
            required: [id, event, date]
            properties:
              id: {type: string, description: The score's.}
              event: {type: boolean}
              date: {type: string, format: date}
    NotAdded:
      description: The version that already has these bytes, or the outcome of a dry run.
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Version"
              - $ref: "#/components/schemas/DryRun"
    Key:
      description: The key.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Key"}

  schemas:
    FhirResource:
      type: object
      description: FHIR R4. The native API sends one if `Accept` prefers it.
      required: [resourceType]
    Tensor:
      type: object
      required: [name, datatype, shape]
      properties:
        name: {type: string}
        datatype: {type: string}
        shape: {type: array, items: {type: integer}}
        data: {type: array}
    InferenceRequest:
      type: object
      required: [inputs]
      properties:
        id: {type: string}
        inputs: {type: array, items: {$ref: "#/components/schemas/Tensor"}}
        outputs: {type: array, items: {type: object, required: [name]}}
      examples:
        - inputs:
            - {name: years_quit, datatype: FP64, shape: [1], data: [3]}
            - {name: vessel_count, datatype: INT64, shape: [1], data: [9]}
            - {name: nodule_count, datatype: INT64, shape: [1], data: [2]}
    Problem:
      type: object
      description: RFC 9457.
      required: [type, title, status, detail]
      properties:
        type: {type: string, pattern: "^urn:oncorisk:problem:"}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        errors: {$ref: "#/components/schemas/Errors"}
    Errors:
      type: array
      items:
        type: object
        required: [pointer, detail]
        properties:
          pointer: {type: string, description: A JSON Pointer into the request.}
          detail: {type: string}

    Time: {type: string, format: date-time}
    Hash: {type: string, pattern: "^[0-9a-f]{64}$"}
    Evidence: {enum: [published, reconstructed, local, synthetic]}
    OutputType: {enum: [absolute_risk, case_control_score, relative_risk, index, percentile, survival]}
    Numbers:
      type: object
      additionalProperties: {type: number}
    Ranges:
      type: object
      description: "`[low, high]` for each output."
      additionalProperties:
        type: array
        items: {type: number}
        minItems: 2
        maxItems: 2

    ScoreRequest:
      type: object
      required: [inputs]
      additionalProperties: false
      properties:
        subject:
          type: [string, "null"]
          minLength: 1
          maxLength: 256
          description: The caller's own reference for the patient.
        user:
          type: [string, "null"]
          minLength: 1
          maxLength: 256
          description: The caller's own reference for who asked.
        inputs:
          type: object
          description: As the model card's `input_schema`. `null` means asked and unknown.
        genotype_options:
          type: [object, "null"]
          additionalProperties: false
          properties:
            build: {type: string, description: "GRCh37 or GRCh38, where the file does not say."}
            strand: {enum: [unknown, plus], default: unknown}
            absent:
              enum: [missing, reference]
              default: missing
              description: What it means that a VCF has no record of a site.
            hard_calls: {type: boolean, default: false, description: Use GT even where there is DS.}
            sample: {type: string, description: The one to score from a VCF of several.}
            list: {type: boolean, default: false, description: List every variant in the reply.}

    GenotypeFile:
      type: string
      contentMediaType: application/octet-stream
      description: >-
        VCF, BCF, or raw data from 23andMe, AncestryDNA, MyHeritage or FTDNA; plain, gzipped or
        zipped.
    GenotypeAccount:
      type: object
      description: >
        Every variant is matched, absent or unusable. The flipped, ambiguous and assumed_reference
        are among the matched, and the imputed are among the rest.
      required:
        [variants, matched, absent, unusable, flipped, ambiguous, assumed_reference, imputed, build]
      properties:
        build:
          enum: [GRCh37, GRCh38, unknown, unsupported, contradicted]
          description: Only on the first two were variants also matched by position.
        population: {type: string, description: Whose allele frequencies the model holds.}
        male_x_copies: {enum: [1, 2], description: What a man's one X allele counts as.}
        list:
          type: array
          items:
            type: object
            required: [variant, effect_allele, status, copies]
            properties:
              variant: {type: string}
              effect_allele: {type: string}
              status:
                enum: [matched, flipped, ambiguous, assumed_reference, absent, other_alleles,
                       filtered, no_call, conflicting, unknown_reference]
              copies: {type: [number, "null"]}
              imputed: {type: boolean}
      additionalProperties: {type: integer}
    PathwayShares:
      type: array
      items:
        type: object
        required: [name, contribution]
        properties:
          name: {type: string}
          contribution: {type: number}

    Result:
      type: object
      required: [id, scored_at, model, version, sha256, evidence, status, outputs, band]
      properties:
        id: {type: string, description: Opaque.}
        scored_at: {$ref: "#/components/schemas/Time"}
        subject: {type: string}
        user: {type: string}
        model: {type: string}
        version: {type: integer}
        withdrawn: {$ref: "#/components/schemas/Withdrawal"}
        sha256: {$ref: "#/components/schemas/Hash"}
        evidence: {$ref: "#/components/schemas/Evidence"}
        status: {enum: [scored, estimated, bounded, not_applicable, invalid]}
        outputs:
          anyOf: [{$ref: "#/components/schemas/Numbers"}, {type: "null"}]
        intervals:
          $ref: "#/components/schemas/Ranges"
          description: 95% intervals, where the artefact has a covariance.
        bounds: {$ref: "#/components/schemas/Ranges"}
        bounds_exact:
          type: boolean
          description: If false, the bounds hold but may be wider than need be.
        ask:
          type: array
          items: {type: string}
          description: The unknown inputs that could still change the band, most decisive first.
        estimates:
          type: object
          additionalProperties: {type: [number, boolean, string]}
          description: >-
            When the status is `estimated`: the value that stood in for each unknown input, worked
            out from other inputs. `outputs` and `band` rest on these; `bounds` and `ask` do not.
        band: {type: [string, "null"]}
        meaning:
          type: object
          required: [output, type, text]
          properties:
            output: {type: string}
            type: {$ref: "#/components/schemas/OutputType"}
            horizon_years: {type: number}
            text: {type: string}
        contributions:
          type: [object, "null"]
          description: "`baseline` plus `terms` is the result on `scale`."
          required: [scale, baseline, terms]
          properties:
            scale: {type: string}
            baseline: {type: number}
            terms: {$ref: "#/components/schemas/Numbers"}
        pathways:
          type: object
          description: These add up to the term `pathways`.
          required: [raising, lowering, others]
          properties:
            raising: {$ref: "#/components/schemas/PathwayShares"}
            lowering: {$ref: "#/components/schemas/PathwayShares"}
            others: {type: number}
        genotypes: {$ref: "#/components/schemas/GenotypeAccount"}
        assumes:
          type: array
          items: {type: string}
        warnings:
          type: array
          items:
            type: object
            required: [code, pointer, detail]
            properties:
              code: {type: string}
              pointer: {type: string}
              detail: {type: string}
        errors: {$ref: "#/components/schemas/Errors"}
    Score:
      $ref: "#/components/schemas/Result"
      required: [meaning, contributions, assumes, warnings]
      properties:
        status: {enum: [scored, estimated, bounded]}
      unevaluatedProperties: false
    PastScore:
      $ref: "#/components/schemas/Result"
      required: [client, inputs]
      properties:
        client: {type: string}
        inputs: {type: object}

    Artefact:
      type: object
      description: The manual's page on artefacts gives the format.
      required: [format, name, kind, outputs, checks]
    ModelSummary:
      type: object
      required: [name, title, kind, sha256, evidence, primary_output, outputs, version, active]
      properties:
        name: {type: string}
        title: {type: string}
        kind: {type: string}
        sha256: {$ref: "#/components/schemas/Hash"}
        evidence: {$ref: "#/components/schemas/Evidence"}
        primary_output: {type: string}
        outputs:
          type: object
          additionalProperties:
            type: object
            required: [type, meaning]
            properties:
              type: {$ref: "#/components/schemas/OutputType"}
              meaning: {type: string}
              horizon_years: {type: number}
        bands: {type: object}
        version: {type: integer}
        active: {type: boolean}
        withdrawn: {$ref: "#/components/schemas/Withdrawal"}
        offered_version:
          type: integer
          description: A newer version that came with a release and awaits an admin.
    ModelCard:
      $ref: "#/components/schemas/ModelSummary"
      required: [equation, input_schema, example]
      properties:
        about: {type: object}
        equation: {type: object}
        genetics:
          type: object
          description: If the model takes genotypes. Up to 1,000 variants are listed.
          required: [missing, min_coverage, variant_count]
        input_schema: {type: object, description: A JSON Schema for `inputs`.}
        example: {$ref: "#/components/schemas/ScoreRequest"}
    Version:
      type: object
      required: [model, version, sha256, active, ever_active, uploaded_at, uploaded_by]
      properties:
        model: {type: string}
        version: {type: integer}
        sha256: {$ref: "#/components/schemas/Hash"}
        active: {type: boolean}
        ever_active: {type: boolean}
        uploaded_at: {$ref: "#/components/schemas/Time"}
        uploaded_by:
          type: [integer, "null"]
          description: A key's id, or null if it came with a release.
        withdrawn: {$ref: "#/components/schemas/Withdrawal"}
    Withdrawal:
      type: object
      description: Present only if the version is withdrawn.
      required: [at, reason]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        reason: {type: string}
    Changes:
      type: object
      properties:
        model: {type: string}
        version: {type: integer}
        from: {type: integer}
        breaking:
          type: [string, "null"]
          description: The first reason why callers would break, if there is one.
        change_count: {type: integer}
        changes:
          type: array
          maxItems: 1000
          items:
            type: object
            required: [path, change]
            properties:
              path: {type: string, examples: [terms.vessel_count.weight]}
              change: {enum: [added, removed, changed]}
              before: {description: "Left out above 2,000 bytes."}
              after: {description: "Left out above 2,000 bytes."}
    Difference:
      $ref: "#/components/schemas/Changes"
      required: [model, version, from, breaking, changes, change_count]
    DryRun:
      $ref: "#/components/schemas/Changes"
      required: [dry_run, model, version, sha256, new]
      properties:
        dry_run: {const: true}
        sha256: {$ref: "#/components/schemas/Hash"}
        new: {type: boolean, description: False if a version already has these bytes.}
    Impact:
      type: object
      required:
        [model, from, to, last_entry, results, replayed, changed, not_replayed, erased, obstacles,
         shifts, bands]
      properties:
        model: {type: string}
        from: {type: integer}
        to: {type: integer}
        last_entry: {type: integer, description: The last audit entry that was looked at.}
        results: {type: integer, description: "`replayed` plus `not_replayed`."}
        replayed: {type: integer}
        changed:
          type: integer
          description: Results with another band or, from a version without bands, other outputs.
        not_replayed: {type: integer}
        erased: {type: integer, description: "Among `not_replayed`."}
        obstacles:
          type: array
          description: Results that were not replayed, by the first input missing or refused.
          items:
            type: object
            required: [input, count]
            properties:
              input: {type: string}
              count: {type: integer}
        shifts:
          type: array
          description: New minus stored, for each output, over the results that have both.
          items:
            type: object
            required: [output, compared, rose, fell, mean, min, max]
            properties:
              output: {type: string}
              compared: {type: integer}
              rose: {type: integer}
              fell: {type: integer}
              mean: {type: number}
              min: {type: number}
              max: {type: number}
        bands:
          type: array
          description: Each cell that is not empty. A side is a band, null or `not_applicable`.
          items:
            type: object
            required: [before, after, count]
            properties:
              before: {type: [string, "null"]}
              after: {type: [string, "null"]}
              count: {type: integer}
    Verdict:
      type: object
      required: [status, band, value]
      properties:
        status: {enum: [scored, estimated, bounded, not_applicable]}
        band: {type: [string, "null"]}
        value: {type: [number, "null"], description: The primary output.}
    Recall:
      $ref: "#/components/schemas/Impact"
      required: [subjects]
      properties:
        withdrawn: {$ref: "#/components/schemas/Withdrawal"}
        subjects:
          type: array
          description: One for each result, oldest first.
          items:
            type: object
            required: [id, scored_at, client, subject, why]
            properties:
              id: {type: string}
              scored_at: {$ref: "#/components/schemas/Time"}
              client: {type: string}
              subject: {type: [string, "null"]}
              user: {type: string}
              why: {enum: [band, outputs, not_replayed, erased]}
              before: {$ref: "#/components/schemas/Verdict"}
              after: {$ref: "#/components/schemas/Verdict"}
              input: {type: string, description: The first that is missing or refused.}
    Replay:
      type: object
      required: [identical, original, replayed]
      properties:
        identical:
          type: boolean
          description: Status, outputs, bounds, band, `ask` and warning codes, bit for bit.
        original: {$ref: "#/components/schemas/Result"}
        replayed:
          type: object
          description: The same members from `sha256` on.
          required: [status, outputs, band]

    Estimate:
      type: [object, "null"]
      description: Null where the data cannot give it.
      required: [value]
      properties:
        value: {type: number}
        ci: {type: array, minItems: 2, maxItems: 2, description: The 95% interval.}
        se: {type: number}
        p: {type: number, description: Two-sided.}
    Statistics:
      type: object
      description: >-
        docs/validation.md describes each member. One that does not apply is absent, and `omitted`
        says why.
      required: [n, warnings, omitted]
      properties:
        n: {type: integer}
        cases: {type: integer}
        controls: {type: integer}
        censored: {type: integer, description: Before the horizon.}
        events: {type: integer, description: At any time.}
        auc: {$ref: "#/components/schemas/Estimate"}
        auc_bootstrap: {$ref: "#/components/schemas/Estimate"}
        c_index: {$ref: "#/components/schemas/Estimate"}
        comparison:
          type: object
          required: [against]
          properties:
            auc: {$ref: "#/components/schemas/Estimate"}
            auc_difference: {$ref: "#/components/schemas/Estimate"}
            delong_p: {type: [number, "null"]}
            bootstrap_p: {type: [number, "null"]}
            c_index_difference: {$ref: "#/components/schemas/Estimate"}
            categorical_nri: {type: object}
            continuous_nri: {type: object}
            idi: {$ref: "#/components/schemas/Estimate"}
        cuts: {type: array, items: {type: object, required: [rule, cut, chosen_from_outcomes]}}
        odds_ratios: {type: object, required: [deciles, quartiles]}
        calibration: {type: object, required: [slope]}
        net_benefit: {type: object, required: [thresholds, score, treat_all]}
        survival: {type: object, required: [overall, hazard_ratio]}
        distribution: {type: object}
        density: {type: object, required: [edges, cases, controls]}
        roc: {type: object, required: [false_positive_rate, sensitivity]}
        warnings: {type: array, items: {type: object, required: [code, detail]}}
        omitted: {type: array, items: {type: object, required: [what, detail]}}
    Evaluation:
      allOf: [{$ref: "#/components/schemas/Statistics"}]
      required: [score, outcome, design, rows]
      properties:
        score: {type: object, required: [name, label, type]}
        outcome: {type: string}
        design: {enum: [cohort, case-control]}
        horizon: {type: number}
        rows: {type: object, required: [read, used, left_out]}
        subgroups: {type: array, items: {$ref: "#/components/schemas/Statistics"}}
    Monitoring:
      type: object
      description: docs/monitoring.md describes each member.
      required: [version, score, horizon_days, results, subjects, outcomes, statistics, drift]
      properties:
        version: {type: integer}
        horizon_days: {type: [number, "null"]}
        subjects: {type: integer}
        outcomes: {type: object, required: [known, missing, overdue, event_before_score]}
        statistics:
          oneOf: [{type: "null"}, {$ref: "#/components/schemas/Statistics"}]
        drift:
          type: object
          required: [earlier, recent, recent_is_higher, stability_index, months]
    AuditEntry:
      type: object
      required: [number, id, format, time, action, status, hash]
      additionalProperties: false
      properties:
        number: {type: integer}
        id: {type: string}
        format: {type: integer}
        time: {$ref: "#/components/schemas/Time"}
        client: {type: string}
        key: {type: integer}
        action: {type: string}
        status: {type: string}
        model: {type: string}
        version: {type: integer}
        sha256: {$ref: "#/components/schemas/Hash"}
        detail: {type: string, description: "A JSON object, as the text that was hashed."}
        digest: {$ref: "#/components/schemas/Hash"}
        erased: {const: true}
        hash: {$ref: "#/components/schemas/Hash"}

    Role: {enum: [score, audit, admin, metrics]}
    Key:
      type: object
      required: [id, client, roles, created_at, revoked_at]
      properties:
        id: {type: integer}
        client: {type: string}
        roles:
          type: array
          items: {$ref: "#/components/schemas/Role"}
        created_at: {$ref: "#/components/schemas/Time"}
        revoked_at:
          anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]
        key: {type: string, description: "The key itself, shown only when it is created."}
