// Stands in for @tensorflow/tfjs-core in the script-tag bundle.
if (!globalThis.tf) throw new Error('tfjs-pca needs the global `tf`. Load TensorFlow.js before this script.');
module.exports = globalThis.tf;
