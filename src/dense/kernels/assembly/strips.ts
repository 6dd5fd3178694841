// The kernels that work on eight lanes. They are a module of their own, which keeps each within 4 kB.
export { addSparseImages, sparseScores } from './sparse';
export { sweep } from './triangles';
