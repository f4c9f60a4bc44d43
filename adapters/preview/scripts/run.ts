/** Runs a script's body, and reports a failure as one line. */
export function run(name: string, body: () => Promise<void>): void {
  body().catch((problem: unknown) => {
    console.error(`${name}: ${problem instanceof Error ? problem.message : String(problem)}`);
    process.exitCode = 1;
  });
}
