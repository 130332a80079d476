/** Why something was refused. After a `panic` the scene is gone, and must be opened again. */
export type ErrorKind = "cycle" | "type" | "not_found" | "refused" | "limit" | "format" | "io" | "panic";

/** A refusal, whose message names the cause. Unless its kind is `panic`, nothing has changed. */
export class NestwireError extends Error {
  override readonly name = "NestwireError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The text of whatever was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
