const MOST_MILLISECONDS = 25;

/** Lets long work share the page's thread. */
export class Pacer {
  private since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.since > MOST_MILLISECONDS;
  }

  /** Waits for a message, since a hidden tab would hold a timer back for a second. */
  async pause(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    await new Promise((resume) => {
      port1.onmessage = resume;
      port2.postMessage(0);
    });
    port1.close();
    this.since = performance.now();
  }
}
