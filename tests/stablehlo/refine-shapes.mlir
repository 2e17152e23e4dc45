// RUN: terrace opt %s --split-input-file --verify-diagnostics --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism | FileCheck %s

// A size that one function computes is a constant in the next, and each shape gets its own copy.
// CHECK-LABEL: @calls({{.*}}) -> (tensor<3x2xf32>, tensor<2x2xf32>)
// CHECK-NEXT: call @pairs(%arg0) : (tensor<6xf32>) -> tensor<3x2xf32>
// CHECK-NEXT: call @[[OTHER:pairs_.*]](%arg1) : (tensor<4xf32>) -> tensor<2x2xf32>
// CHECK-NOT: @half
// CHECK: func.func private @pairs(%arg0: tensor<6xf32>)
// CHECK-NEXT: stablehlo.reshape
// CHECK: func.func private @[[OTHER]](%arg0: tensor<4xf32>)
// CHECK-NEXT: stablehlo.reshape
func.func @calls(%x: tensor<6xf32>, %y: tensor<4xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>) {
  %a = stablehlo.convert %x : (tensor<6xf32>) -> tensor<?xf32>
  %b = stablehlo.convert %y : (tensor<4xf32>) -> tensor<?xf32>
  %0 = call @pairs(%a) : (tensor<?xf32>) -> tensor<?x2xf32>
  %1 = call @pairs(%b) : (tensor<?xf32>) -> tensor<?x2xf32>
  return %0, %1 : tensor<?x2xf32>, tensor<?x2xf32>
}

func.func private @half(%n: tensor<i32> {jax.global_constant = "n"}) -> tensor<i32> {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.divide %n, %two : tensor<i32>
  return %0 : tensor<i32>
}

func.func private @pairs(%x: tensor<?xf32>) -> tensor<?x2xf32> {
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %half = call @half(%n) : (tensor<i32>) -> tensor<i32>
  %rows = stablehlo.reshape %half : (tensor<i32>) -> tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %shape = stablehlo.concatenate %rows, %two, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// The first tensor keeps its size, but the second grows.
// CHECK-LABEL: @loop({{.*}}) -> (tensor<3xf32>, tensor<?xf32>)
// CHECK: stablehlo.while({{.*}}) : tensor<3xf32>, tensor<?xf32>
func.func @loop(%x: tensor<3xf32>, %more: tensor<i1>) -> (tensor<?xf32>, tensor<?xf32>) {
  %start = stablehlo.convert %x : (tensor<3xf32>) -> tensor<?xf32>
  %0:2 = stablehlo.while(%a = %start, %b = %start) : tensor<?xf32>, tensor<?xf32> cond {
    stablehlo.return %more : tensor<i1>
  } do {
    %same = stablehlo.negate %a : tensor<?xf32>
    %longer = stablehlo.concatenate %a, %b, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    stablehlo.return %same, %longer : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// -----

// An operation of another dialect keeps the type that it had.
// CHECK-LABEL: @foreign
// CHECK-NEXT: %[[IOTA:.*]] = stablehlo.iota dim = 0 : tensor<5xf32>
// CHECK-NEXT: %[[CAST:.*]] = stablehlo.convert %[[IOTA]] : (tensor<5xf32>) -> tensor<?xf32>
// CHECK-NEXT: math.exp %[[CAST]] : tensor<?xf32>
func.func @foreign() -> tensor<?xf32> {
  %shape = stablehlo.constant dense<5> : tensor<1xi32>
  %0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %1 = math.exp %0 : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @recursive
// CHECK: call @again(%{{.*}}) : (tensor<?xf32>) -> tensor<?xf32>
func.func @recursive(%x: tensor<3xf32>) -> tensor<?xf32> {
  %0 = stablehlo.convert %x : (tensor<3xf32>) -> tensor<?xf32>
  %1 = call @again(%0) : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func private @again(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = call @again(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @contradiction(%x: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<?xf32> {
  %a = stablehlo.convert %x : (tensor<3xf32>) -> tensor<?xf32>
  // expected-error @+1 {{needs `tensor<3xf32>` and `tensor<4xf32>` to have one shape}}
  %0 = stablehlo.add %a, %y : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @composite
// CHECK-NEXT: stablehlo.composite "my.negate" %arg0 {decomposition = @negate} : (tensor<3xf32>) -> tensor<3xf32>
// CHECK: func.func private @negate(%arg0: tensor<3xf32>) -> tensor<3xf32>
func.func @composite(%x: tensor<3xf32>) -> tensor<?xf32> {
  %0 = stablehlo.convert %x : (tensor<3xf32>) -> tensor<?xf32>
  %1 = stablehlo.composite "my.negate" %0 {decomposition = @negate} : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func private @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.negate %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}
