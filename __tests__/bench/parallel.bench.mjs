import { inProject, milliseconds, timed } from './support.mjs';

const timeWith = (lanes) =>
  inProject({ features: 12, turnSeconds: 2 }, ({ landAll }) => timed(() => landAll('--parallel', lanes)));

export default async function measure() {
  const [one, four] = [await timeWith('1'), await timeWith('4')];
  const detail = `${milliseconds(four)} / ${milliseconds(one)}`;
  return [{ figure: '12 features at 2 s a turn: four lanes / one', ratio: four / one, target: 0.35, detail }];
}
