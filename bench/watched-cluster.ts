// The scene that the rows on commands and the UI share: the whole cluster, with a job of our own a tenth its size.
import { shared, type Plan } from './plan.js';
import { Scene, type SceneOptions } from './scene.js';

export const MAX_OFFERS = 8;

/** At the full size, it is the default of --hold. */
export const holdMs = ({ lasting }: Plan): number => lasting(30_000, 1000);

export async function openWatched(plan: Plan, more: Partial<SceneOptions> = {}): Promise<Scene> {
  const scene = await Scene.open({ ...plan, ...more });
  await scene.start('--max-offers', String(MAX_OFFERS), '--hold', `${holdMs(plan) / 1000}s`);
  await scene.runJob(Math.max(20, Math.floor(plan.tasks / 10)));
  await scene.rest(plan);
  return scene;
}

export const ourScene = shared(openWatched);

/** The build of --against finds its master in the environment, and has no config.yaml. */
export const otherScene = shared(
  async (plan) => plan.against && openWatched(plan, { build: plan.against, profiles: undefined, withoutConfig: true }),
);
