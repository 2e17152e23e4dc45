// RUN: terrace opt %s --verify-diagnostics

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{cannot take a tensor with no rank}}
  %0 = arith.extf %x : tensor<*xf32> to tensor<*xf64>
  return
}
