// RUN: terrace opt %s --split-input-file --verify-diagnostics

%0 = llvm.mlir.undef : f64

// -----

// expected-error @+1 {{a type that LLVM has, not `index`}}
%0 = llvm.mlir.undef : index
