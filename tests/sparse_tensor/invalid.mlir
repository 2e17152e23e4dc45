// RUN: terrace opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{each dimension must be one level, or two}}
#skewed = #sparse_tensor.encoding<{ map = (i, j) -> (i + j : dense, j : compressed) }>

// -----

// expected-error @+1 {{a `singleton` level must follow}}
#orphan = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : singleton) }>

// -----

// expected-error @+1 {{do not undo those of the levels}}
#wrong = #sparse_tensor.encoding<{ map = {a, b} (i = a, j = b) -> (a = j : dense, b = i : dense) }>

// -----

#list = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
// expected-error @+1 {{this tensor has rank 2, but its encoding has 1 dimension}}
func.func private @rank(tensor<2x2xf32, #list>)
