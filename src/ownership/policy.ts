export type Treatment = "keep" | "remove" | "fail";

/** The user's policy as it applies to one resource. Fields go by their dotted names. */
export interface ResourcePolicy {
  /** What to do with an entry, or a plain value, that the configuration lacks. */
  undeclared(field: string, label: string): Treatment | undefined;
  /** The field is ours at create, and somebody else's afterwards. */
  handsOver(field: string): boolean;
}

export const NO_POLICY: ResourcePolicy = { undeclared: () => undefined, handsOver: () => false };
