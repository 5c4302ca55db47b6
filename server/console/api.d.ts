// The parts of openapi.yaml that the console reads, for the type checker. It is not served.

type Role = "score" | "audit" | "admin" | "metrics";
type Evidence = "published" | "reconstructed" | "local" | "synthetic";
type OutputType =
  "absolute_risk" | "survival" | "case_control_score" | "relative_risk" | "percentile" | "index";
type Interval = [low: number, high: number];

interface ApiKey {
  id: number;
  client: string;
  roles: Role[];
  created_at: string;
  revoked_at: string | null;
  key?: string;
}
interface FieldError {
  pointer: string;
  detail: string;
}
interface Problem {
  type?: string;
  title: string;
  detail: string;
  errors?: FieldError[];
}
interface Withdrawal {
  at: string;
  reason: string;
}

interface Output {
  type: OutputType;
  meaning: string;
  horizon_years?: number;
  value?: string;
}
interface ModelSummary {
  name: string;
  title: string;
  kind: string;
  sha256: string;
  evidence: Evidence;
  primary_output: string;
  outputs: Record<string, Output>;
  bands?: { of: string; cuts: number[]; names: string[]; source?: string };
  version: number;
  active: boolean;
  withdrawn?: Withdrawal;
  offered_version?: number;
}
interface InputSchema {
  type: [kind: "number" | "integer" | "boolean" | "string" | "object", unknown: "null"];
  title?: string;
  description?: string;
  enum?: (string | null)[];
  minimum?: number;
  maximum?: number;
  "x-unit"?: string;
  "x-question"?: string;
  "x-studied"?: (number | string | boolean)[];
  "x-aliases"?: Record<string, unknown>;
  "x-other-names"?: string[];
  "x-derived"?: string;
  "x-optional"?: boolean;
}
interface Rule {
  when: string;
  detail: string;
}
interface Term {
  name: string;
  value: string;
  weight: number | number[];
  source?: string;
}
interface Genetics {
  variant_count: number;
  missing: string;
  min_coverage: number;
  population?: string;
  variants?: { id: string; effect: string; other?: string }[];
}
interface Card extends ModelSummary {
  about?: Record<string, unknown>;
  assumes?: string[];
  not_applicable?: Rule[];
  warnings?: Rule[];
  equation: {
    scale: string;
    classes?: string[];
    intercept?: number | number[];
    terms?: Term[];
    definitions?: Record<string, string>;
    tables?: Record<string, unknown>;
  };
  genetics?: Genetics;
  input_schema: { properties: Record<string, InputSchema>; required: string[] };
  example: { inputs: Record<string, unknown> };
}

interface ScoreRequest {
  subject?: string;
  inputs: Record<string, unknown>;
  genotype_options?: Record<string, string>;
}
interface Result {
  id: string;
  scored_at: string;
  subject?: string;
  user?: string;
  model: string;
  version: number;
  withdrawn?: Withdrawal;
  evidence: Evidence;
  status: "scored" | "estimated" | "bounded" | "not_applicable" | "invalid";
  outputs: Record<string, number> | null;
  intervals?: Record<string, Interval>;
  bounds?: Record<string, Interval>;
  ask?: string[];
  estimates?: Record<string, number | boolean | string>;
  band: string | null;
  contributions?: { scale: string; baseline: number; terms: Record<string, number> } | null;
  pathways?: Record<"raising" | "lowering", { name: string; contribution: number }[]> & {
    others: number;
  };
  genotypes?: Record<
    "variants" | "matched" | "absent" | "unusable" | "imputed" | "ambiguous" | "assumed_reference",
    number
  > & { build: string };
  assumes?: string[];
  warnings?: (FieldError & { code: string })[];
  errors?: FieldError[];
}
interface PastResult extends Result {
  client: string;
  inputs: Record<string, unknown>;
}
interface Replay {
  identical: boolean;
  replayed: Pick<Result, "status" | "outputs" | "bounds" | "band">;
}

interface PreviewColumn {
  name: string;
  input: string | null;
  values: string[];
  refused: string[];
}
interface Preview {
  format: "csv" | "ndjson";
  columns: PreviewColumn[];
}

interface Version {
  model: string;
  version: number;
  sha256: string;
  active: boolean;
  ever_active: boolean;
  uploaded_at: string;
  uploaded_by: number | null;
  withdrawn?: Withdrawal;
}
interface Activation {
  version: number | null;
  previous: number | null;
}
interface Difference {
  from: number;
  breaking: string | null;
  change_count: number;
  changes: { path: string; change: string; before?: unknown; after?: unknown }[];
}
interface Impact {
  from: number;
  results: number;
  replayed: number;
  changed: number;
  not_replayed: number;
  erased: number;
  obstacles: { input: string; count: number }[];
  shifts: ({ output: string } & Record<"rose" | "fell" | "mean" | "min" | "max", number>)[];
  bands: { before: string | null; after: string | null; count: number }[];
}

interface AuditEntry {
  number: number;
  id: string;
  time: string;
  client?: string;
  key?: number;
  action: string;
  status: string;
  model?: string;
  version?: number;
  detail?: string;
  digest?: string;
  erased?: true;
  hash: string;
}
interface AuditHead {
  number: number;
  hash: string;
  signed_at: string;
  public_key: string;
}
interface Verification {
  intact: boolean;
  entries: number;
  erased: number;
  fault: string | null;
}

interface Estimate {
  value: number;
  /** An end that is infinite is null. */
  ci?: [low: number | null, high: number | null];
}
interface SurvivalGroup {
  name: string;
  n: number;
  curve: { time: number[]; survival: number[] };
}
interface Statistics {
  n: number;
  cases?: number;
  events?: number;
  auc?: Estimate | null;
  c_index?: Estimate | null;
  roc?: { false_positive_rate: number[]; sensitivity: number[] };
  density?: { edges: number[]; cases: number[]; controls: number[] };
  calibration?: {
    slope: Estimate | null;
    observed_over_expected?: Estimate | null;
    brier?: Estimate | null;
    groups?: { predicted: number; observed: Estimate | null }[];
  };
  net_benefit?: { thresholds: number[]; score: number[]; treat_all: number[] };
  survival?: Partial<Record<"bands" | "tertiles", { groups: SurvivalGroup[] } | null>>;
  comparison?: {
    against: { label: string };
    auc?: Estimate | null;
    auc_difference?: Estimate | null;
    roc?: Statistics["roc"];
  };
  warnings: { detail: string }[];
  omitted: { detail: string }[];
}
interface Evaluation extends Statistics {
  rows: { left_out: { reason: string; count: number }[] };
}
interface Monitoring {
  version: number;
  subjects: number;
  without_subject: number;
  outcomes: { known: number; missing: number; overdue: number | null };
  statistics: Statistics | null;
  drift: {
    stability_index: number | null;
    months: ({ month: string } & Record<
      "n" | "median" | "lower_quartile" | "upper_quartile",
      number
    >)[];
  };
}
