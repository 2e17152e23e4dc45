// Cases that the optimiser or the lowering takes a short way through, each beside the plain way.

memref.global "private" constant @special : memref<10xi32> = dense<[
  0, 0x80000000, 1, 0x80000001, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000]>

func.func private @special_float(%i: index) -> f32 {
  %all = memref.get_global @special : memref<10xi32>
  %bits = memref.load %all[%i] : memref<10xi32>
  %x = arith.bitcast %bits : i32 to f32
  return %x : f32
}

func.func private @expect_same(%x: f32, %y: f32) {
  %a = arith.bitcast %x : f32 to i32
  %b = arith.bitcast %y : f32 to i32
  %equal = arith.cmpi eq, %a, %b : i32
  %x_nan = math.isnan %x : f32
  %y_nan = math.isnan %y : f32
  %both = arith.andi %x_nan, %y_nan : i1
  %same = arith.ori %equal, %both : i1
  cf.assert %same, "the floats differ"
  return
}

// A row of one special value has another somewhere, and the extreme starts from a third.
func.func @extremes_of_rows() {
  %row = memref.alloca() : memref<101xf32>
  affine.for %n = 0 to 1000 {
    %i = affine.apply affine_map<(n) -> (n mod 10)>(%n)
    %j = affine.apply affine_map<(n) -> (n floordiv 10 mod 10)>(%n)
    %k = affine.apply affine_map<(n) -> (n floordiv 100)>(%n)
    %usual = func.call @special_float(%i) : (index) -> f32
    %odd = func.call @special_float(%j) : (index) -> f32
    %start = func.call @special_float(%k) : (index) -> f32
    affine.for %p = 0 to 101 {
      affine.store %usual, %row[%p] : memref<101xf32>
    }
    affine.store %odd, %row[%n mod 101] : memref<101xf32>
    %most = affine.for %p = 0 to 101 iter_args(%so_far = %start) -> f32 {
      %x = affine.load %row[%p] : memref<101xf32>
      %next = arith.maximumf %so_far, %x : f32
      affine.yield %next : f32
    }
    %least = affine.for %p = 0 to 101 iter_args(%so_far = %start) -> f32 {
      %x = affine.load %row[%p] : memref<101xf32>
      %next = arith.minimumf %x, %so_far : f32
      affine.yield %next : f32
    }
    %higher = arith.maximumf %usual, %odd : f32
    %highest = arith.maximumf %higher, %start : f32
    func.call @expect_same(%most, %highest) : (f32, f32) -> ()
    %lower = arith.minimumf %usual, %odd : f32
    %lowest = arith.minimumf %lower, %start : f32
    func.call @expect_same(%least, %lowest) : (f32, f32) -> ()
  }
  return
}

// The last element that is read is the buffer's last.
func.func @every_other_element() {
  %all = memref.alloca() : memref<39xf32>
  %even = memref.alloca() : memref<20xf32>
  affine.for %i = 0 to 39 {
    %x = func.call @float(%i) : (index) -> f32
    affine.store %x, %all[%i] : memref<39xf32>
  }
  affine.for %i = 0 to 20 {
    %x = affine.load %all[2 * %i] : memref<39xf32>
    affine.store %x, %even[%i] : memref<20xf32>
  }
  affine.for %i = 0 to 20 {
    %got = affine.load %even[%i] : memref<20xf32>
    %half = func.call @float(%i) : (index) -> f32
    %expected = arith.addf %half, %half : f32
    func.call @expect_same(%got, %expected) : (f32, f32) -> ()
  }
  return
}

// Whether it is in a lane or in the remainder, an element gets the same bits.
func.func @fused_formulas() {
  %row = memref.alloca() : memref<7xf32>
  %scale = arith.constant 0.013 : f32
  affine.for %n = 0 to 200 {
    %whole = func.call @float(%n) : (index) -> f32
    %x = arith.mulf %whole, %scale : f32
    affine.for %i = 0 to 7 {
      affine.store %x, %row[%i] : memref<7xf32>
    }
    affine.for %i = 0 to 7 {
      %0 = affine.load %row[%i] : memref<7xf32>
      %1 = math.exp %0 fastmath<contract> : f32
      %2 = math.log %1 fastmath<contract> : f32
      %3 = math.tanh %2 fastmath<contract> : f32
      %4 = math.erf %3 fastmath<contract> : f32
      affine.store %4, %row[%i] : memref<7xf32>
    }
    %lane = affine.load %row[0] : memref<7xf32>
    %last = affine.load %row[6] : memref<7xf32>
    func.call @expect_same(%lane, %last) : (f32, f32) -> ()
  }
  return
}

func.func private @float(%i: index) -> f32 {
  %n = arith.index_cast %i : index to i32
  %x = arith.sitofp %n : i32 to f32
  return %x : f32
}

func.func private @crossed(%x: vector<4xf32>, %y: vector<4xi64>) -> (vector<4xi64>, vector<4xf32>) {
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %nines = arith.constant dense<9> : vector<4xi64>
  %narrow = arith.cmpf ogt, %x, %zeros : vector<4xf32>
  %wide = arith.cmpi slt, %y, %nines : vector<4xi64>
  %integers = arith.select %narrow, %y, %nines : vector<4xi1>, vector<4xi64>
  %floats = arith.select %wide, %x, %zeros : vector<4xi1>, vector<4xf32>
  return %integers, %floats : vector<4xi64>, vector<4xf32>
}

func.func @masks_of_another_width() {
  %x = arith.constant dense<[1.0, -2.0, -3.0, 4.0]> : vector<4xf32>
  %y = arith.constant dense<[10, 2, 3, 40]> : vector<4xi64>
  %got:2 = call @crossed(%x, %y) : (vector<4xf32>, vector<4xi64>) -> (vector<4xi64>, vector<4xf32>)
  %integers = arith.constant dense<[10, 9, 9, 40]> : vector<4xi64>
  %floats = arith.constant dense<[0.0, -2.0, -3.0, 0.0]> : vector<4xf32>
  %first = arith.cmpi eq, %got#0, %integers : vector<4xi64>
  %second = arith.cmpf oeq, %got#1, %floats : vector<4xf32>
  %both = arith.andi %first, %second : vector<4xi1>
  %all = vector.reduction <and>, %both : vector<4xi1> into i1
  cf.assert %all, "a lane differs"
  return
}

// The first comparator has a key, and the second treats its sides differently.
func.func @sorting_by_keys() {
  %x = stablehlo.constant dense<[3, -1, -3, 2, 1, 0, -2]> : tensor<7xi32>
  %by_size = "stablehlo.sort"(%x) <{is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %p = stablehlo.multiply %a, %a : tensor<i32>
    %q = stablehlo.multiply %b, %b : tensor<i32>
    %more = stablehlo.compare GT, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  }) : (tensor<7xi32>) -> tensor<7xi32>
  check.expect_eq_const %by_size, dense<[3, -3, 2, -2, -1, 1, 0]> : tensor<7xi32>
  %ascending = "stablehlo.sort"(%x) <{is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %p = stablehlo.subtract %a, %b : tensor<i32>
    %q = stablehlo.subtract %b, %a : tensor<i32>
    %less = stablehlo.compare LT, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<7xi32>) -> tensor<7xi32>
  check.expect_eq_const %ascending, dense<[-3, -2, -1, 0, 1, 2, 3]> : tensor<7xi32>
  return
}

// 64 are inserted one by one, and 65 are sorted. Ties go to the first.
func.func @top_k_either_way() {
  %n = stablehlo.iota dim = 0 : tensor<200xi32>
  %squares = stablehlo.multiply %n, %n : tensor<200xi32>
  %prime = stablehlo.constant dense<53> : tensor<200xi32>
  %x = stablehlo.remainder %squares, %prime : tensor<200xi32>
  %inserted:2 = chlo.top_k(%x, k = 64) : tensor<200xi32> -> (tensor<64xi32>, tensor<64xi32>)
  %sorted:2 = chlo.top_k(%x, k = 65) : tensor<200xi32> -> (tensor<65xi32>, tensor<65xi32>)
  %values = stablehlo.slice %sorted#0 [0:64] : (tensor<65xi32>) -> tensor<64xi32>
  %places = stablehlo.slice %sorted#1 [0:64] : (tensor<65xi32>) -> tensor<64xi32>
  check.expect_eq %inserted#0, %values : tensor<64xi32>
  check.expect_eq %inserted#1, %places : tensor<64xi32>
  return
}
