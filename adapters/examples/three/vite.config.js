// The target is the first that allows `await` outside a function.
export default { base: './', build: { target: 'es2022' } };
