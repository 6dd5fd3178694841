// AssemblyScript. ../kernels.ts says what each kernel does, and `npm run build:kernels` compiles them into ../binary.ts.
export { addColumnSums, narrow, shiftAndScale } from './columns';
export { multiply, pack } from './product';
export { dots, rotations, subtractMultiples } from './runs';
export { updateAndMultiply } from './symmetric';
