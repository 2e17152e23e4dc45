// RUN: terrace opt %s | FileCheck %s

// CHECK: #sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d1 : compressed(nonunique), d0 : singleton(nonordered, soa)), crdWidth = 16, implicitVal = 0 : i8 }>
#coordinates = #sparse_tensor.encoding<{
  implicitVal = 0 : i8, posWidth = 0, crdWidth = 16,
  map = (row, column) -> (column : compressed(nonunique), row : singleton(soa, nonordered))
}>

// The inverse is checked, and not printed.
// CHECK: #sparse1 = #sparse_tensor.encoding<{ map = (d0) -> (d0 floordiv 8 : dense, d0 mod 8 : structured[3, 8]) }>
#grouped = #sparse_tensor.encoding<{
  map = {group, lane} (i = group * 8 + lane) -> (group = i floordiv 8 : dense, lane = i mod 8 : structured[3, 8])
}>

// CHECK: (d0 : #sparse_tensor<slice(0, ?, 1)>, d1 : #sparse_tensor<slice(2, 5, ?)>)
#view = #sparse_tensor.encoding<{ map = (i, j : #sparse_tensor<slice(2, 5, ?)>) -> (i : dense, j : compressed) }>

// CHECK: @f(tensor<?x9xi8, #sparse>, tensor<64xf32, #sparse1>, tensor<?x5xf32, #sparse2>)
func.func private @f(tensor<?x9xi8, #coordinates>, tensor<64xf32, #grouped>, tensor<?x5xf32, #view>)
