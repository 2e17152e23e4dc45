// RUN: terrace run %s --entry products --arg '[1, 2, 3, 4, 5, 6]' --arg '[2, 2, 2, 3, 3, 3]' | FileCheck %s --check-prefix PRODUCTS
// RUN: terrace run %s --entry extremes --arg '[-0.0, 0.0, nan, 3]' --arg '[0.0, -0.0, 1, nan]' | FileCheck %s --check-prefix EXTREMES
// RUN: terrace run %s --entry lanes --arg '[1, 2, 3]' | FileCheck %s --check-prefix LANES
// RUN: terrace opt %s --lower | FileCheck %s --check-prefix FORM

// PRODUCTS: result_0: 6xf32 = [3.0, 6.0, 9.0, 16.0, 20.0, 24.0]
// PRODUCTS: result_1: 6xf32 = [1.0, 2.0, 3.0, 8.0, 10.0, 12.0]
// PRODUCTS: result_2: 6xf32 = [1.0, -2.0, -7.0, -13.0, -22.0, -33.0]
// PRODUCTS: result_3: 6xf32 = [5.0, 6.0, 7.0, 13.0, 14.0, 15.0]
// FORM-LABEL: func.func private @combine
// FORM-COUNT-3: vector.fma {{.*}} : vector<4xf32>
// FORM-NOT: vector.fma
func.func @products(%a: tensor<6xf32>, %b: tensor<6xf32>) -> (tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%c0], %pad {in_bounds = [true]} : tensor<6xf32>, vector<6xf32>
  %y = vector.transfer_read %b[%c0], %pad {in_bounds = [true]} : tensor<6xf32>, vector<6xf32>
  %v:4 = call @combine(%x, %y) : (vector<6xf32>, vector<6xf32>) -> (vector<6xf32>, vector<6xf32>, vector<6xf32>, vector<6xf32>)
  %0 = vector.transfer_write %v#0, %a[%c0] {in_bounds = [true]} : vector<6xf32>, tensor<6xf32>
  %1 = vector.transfer_write %v#1, %a[%c0] {in_bounds = [true]} : vector<6xf32>, tensor<6xf32>
  %2 = vector.transfer_write %v#2, %a[%c0] {in_bounds = [true]} : vector<6xf32>, tensor<6xf32>
  %3 = vector.transfer_write %v#3, %a[%c0] {in_bounds = [true]} : vector<6xf32>, tensor<6xf32>
  return %0, %1, %2, %3 : tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>
}

func.func private @combine(%x: vector<6xf32>, %y: vector<6xf32>) -> (vector<6xf32>, vector<6xf32>, vector<6xf32>, vector<6xf32>) {
  %0 = vector.fma %x, %y, %x : vector<6xf32>
  %xy = arith.mulf %x, %y fastmath<contract> : vector<6xf32>
  %1 = arith.subf %xy, %x fastmath<contract> : vector<6xf32>
  %xx = arith.mulf %x, %x fastmath<contract> : vector<6xf32>
  %2 = arith.subf %y, %xx fastmath<contract> : vector<6xf32>
  %yy = arith.mulf %y, %y : vector<6xf32>
  %3 = arith.addf %yy, %x fastmath<contract> : vector<6xf32>
  return %0, %1, %2, %3 : vector<6xf32>, vector<6xf32>, vector<6xf32>, vector<6xf32>
}

// EXTREMES: ( 0, 0, nan, 3 )
// EXTREMES: ( -0, 0, nan, 3 )
// EXTREMES: ( -0, 0, nan, 0 )
// EXTREMES: ( -0, -0, nan, -0 )
// EXTREMES: ( -0, 0, nan, 2 )
// EXTREMES: ( 0, -0, 1, nan )
// EXTREMES: ( -0, 0, nan, 3 )
func.func @extremes(%a: memref<4xf32>, %b: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<4xf32>, vector<4xf32>
  %y = vector.load %b[%c0] : memref<4xf32>, vector<4xf32>
  %plus = arith.constant dense<0.0> : vector<4xf32>
  %minus = arith.constant dense<-0.0> : vector<4xf32>
  %two = arith.constant dense<2.0> : vector<4xf32>
  %0 = arith.maximumf %x, %plus : vector<4xf32>
  %1 = arith.maximumf %x, %minus : vector<4xf32>
  %2 = arith.minimumf %x, %plus : vector<4xf32>
  %3 = arith.minimumf %minus, %x : vector<4xf32>
  %4 = arith.minimumf %x, %two : vector<4xf32>
  %above = arith.cmpf ogt, %x, %y : vector<4xf32>
  %5 = arith.select %above, %x, %y : vector<4xi1>, vector<4xf32>
  %6 = arith.select %above, %y, %x : vector<4xi1>, vector<4xf32>
  vector.print %0 : vector<4xf32>
  vector.print %1 : vector<4xf32>
  vector.print %2 : vector<4xf32>
  vector.print %3 : vector<4xf32>
  vector.print %4 : vector<4xf32>
  vector.print %5 : vector<4xf32>
  vector.print %6 : vector<4xf32>
  return
}

// A load that fills lanes is not put off past a store.
// LANES: ( 1, 2 )
// LANES: ( 3, 9 )
func.func @lanes(%a: memref<3xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nines = arith.constant dense<9.0> : vector<2xf64>
  %first = memref.load %a[%c0] : memref<3xf64>
  %second = memref.load %a[%c1] : memref<3xf64>
  %splat = vector.broadcast %first : f64 to vector<2xf64>
  %0 = vector.insert %second, %splat[1] : f64 into vector<2xf64>
  %third = memref.load %a[%c2] : memref<3xf64>
  vector.store %nines, %a[%c1] : memref<3xf64>, vector<2xf64>
  %1 = vector.insert %third, %nines[0] : f64 into vector<2xf64>
  vector.print %0 : vector<2xf64>
  vector.print %1 : vector<2xf64>
  return
}
