// What the server's JSON holds. An empty list may be null.

type Child = Node | string | false | null | undefined;
type Params = Record<string, string | number | null | undefined>;
type Page = (params: Record<string, string>, signal: AbortSignal) => Promise<HTMLElement>;
type Status = "passed" | "failed" | "error" | "skipped";

interface Project {
  name: string;
  version: string;
  environments: string[] | null;
  cassettes: string[] | null;
  destinations: { name: string; type: string; enabled: boolean }[] | null;
  checkpoint: boolean;
}
interface ListedFlow { file: string; valid: boolean; name?: string; tags?: string[]; steps?: string[] }
interface Failure { error: string; problems?: Finding[] }
interface Message { method?: string; url?: string; status?: number; headers?: [string, string][]; body: string; json: boolean; cut: boolean }
interface Place { file: string; line: number; before: string; marked: string; after: string }
interface Finding {
  verdict: "held" | "broken" | "not checked" | "error";
  message: string;
  hint?: string;
  want?: string;
  got?: string;
  details?: string[];
  changes?: { path: string; want?: string; got?: string }[];
  at?: Place;
}
interface Step {
  name: string;
  status: Status;
  startedAt: string;
  durationMs: number;
  attempts: number;
  note: string;
  findings?: Finding[];
  request?: Message;
  response?: Message;
}
interface Flow { name: string; file: string; env: string; row: number; status: Status; steps: Step[] | null }
interface RunEvent {
  step?: { flow: string; name: string; status: Status };
  flow?: Flow;
  warning?: string;
  done?: { id: string; status: Status; durationMs: number; openapi?: { covered: number; operations: number } };
  failure?: Failure;
}
type Counts = Partial<Record<Status, number>>;
interface PastRun {
  id: string;
  startedAt: string;
  durationMs: number;
  flows: string[];
  counts: Counts;
  notChecked: number;
  env: string;
  replayed: boolean;
  partial: boolean;
}
interface LinePage {
  total: number;
  matched: number;
  torn: number;
  lines: { line: number; method: string; url: string; status: number; flow?: string; step?: string }[] | null;
}
interface Line { flow: string; step: string; env: string; request: Message; response: Message }
interface Secret { line: number; field: string; kind: string }
interface User { id: string; roles: string[] | null }
type Shape = null | string | { object: Record<string, Shape> } | { array: Shape; length: number };
interface TrafficRow { id: string; time: string; user: User | null; unknownUser: boolean; status: number; shape: Shape; request: Message }
interface Difference { kind: string; text: string }
interface Subject { id: string; request: string; user: User | null; count: number }
interface DriftReport {
  total: number;
  identical: number;
  changed: (Subject & { differences: Difference[]; newFields: string[] | null })[] | null;
  skipped: (Subject & { reason: string })[] | null;
  failed: (Subject & { reason: string })[] | null;
  checkpoint: string;
  durationMs: number;
}
interface Review { id: string; request: Message; masks: string[] | null }
interface Resent { old: Message; new: Message; differences: Difference[] | null }
interface AuditMessage { status?: number; headers?: Record<string, string>; body?: string; truncated?: boolean }
interface Attempt {
  actor: { kind: string; name?: string };
  command: string;
  source: string;
  destination: string;
  method?: string;
  path?: string;
  request?: AuditMessage;
  response?: AuditMessage;
  startedAt: string;
  status: string;
  reason?: string;
}
