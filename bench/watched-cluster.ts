// The scene that the rows on commands and the UI share: the whole cluster, with a job of our own a tenth its size.
import { shared, type Build, type Plan } from './plan.js';
import { Scene } from './scene.js';

export const MAX_OFFERS = 8;

/** At the full size, it is the default of --hold. */
export const holdMs = ({ lasting }: Plan): number => lasting(30_000, 1000);

export async function openWatched(plan: Plan, build: Build): Promise<Scene> {
  const scene = await Scene.open({ ...plan, build });
  await scene.start('--max-offers', String(MAX_OFFERS), '--hold', `${holdMs(plan) / 1000}s`);
  await scene.runJob(Math.max(20, Math.floor(plan.tasks / 10)));
  await scene.rest(plan);
  return scene;
}

export const ourScene = shared((plan) => openWatched(plan, plan.build));

/** The build of --against finds its master in the environment, and has no config.yaml. */
export const otherScene = shared(async (plan) => {
  const scene = plan.against && (await openWatched({ ...plan, profiles: undefined }, plan.against));
  scene?.removeConfig();
  return scene;
});
