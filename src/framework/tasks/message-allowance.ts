const BURST = 2000;
const PER_SECOND = 20;

/** How many of one executor's messages become events, so that a flood does not push all else out of the history. */
export class MessageAllowance {
  private left = BURST;
  private countedAt = Date.now();
  private flooding = false;

  /** `first refusal` comes once for each flood. */
  take(now = Date.now()): 'allowed' | 'first refusal' | 'refused' {
    this.left = Math.min(BURST, this.left + ((now - this.countedAt) / 1000) * PER_SECOND);
    this.countedAt = now;
    if (this.left >= BURST / 2) this.flooding = false;
    if (this.left >= 1) {
      this.left--;
      return 'allowed';
    }
    const first = !this.flooding;
    this.flooding = true;
    return first ? 'first refusal' : 'refused';
  }
}
