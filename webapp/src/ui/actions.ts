/** A table of the daemon's actions: each is a method, from its arguments to its result. */
type Table<Actions> = Record<keyof Actions, (args: never) => unknown>;

export type None = Record<string, never>;

/** Rejects with an error whose message is the daemon's own sentence. */
export type Perform<Actions extends Table<Actions>> = <Name extends keyof Actions>(
  action: Name,
  args: Parameters<Actions[Name]>[0],
) => Promise<ReturnType<Actions[Name]>>;
