// The load generator's process. Its argument is its options, and the benchmark calls the methods of Orders over IPC.
import { Orders, type LoadOptions } from './orders.js';

export interface Order {
  id: number;
  name: keyof Orders;
  inputs: unknown[];
}

const listening = Orders.listen(JSON.parse(process.argv[2] ?? '') as LoadOptions);

async function obey({ id, name, inputs }: Order): Promise<void> {
  const orders = await listening;
  const output: unknown = await Reflect.apply(orders[name], orders, inputs);
  process.send?.({ id, output });
}

process.on('message', (order: Order) => void obey(order));
process.on('disconnect', () => process.exit(0));
