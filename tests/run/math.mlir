// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s --engine native | FileCheck %s
// RUN: terrace run %s --engine interp | FileCheck %s

// Operands arrive as arguments, so that nothing is folded before it is expanded.

func.func private @single(%x: f32, %y: f32) {
  %exp = math.exp %x : f32
  %log = math.log %x : f32
  %tanh = math.tanh %x : f32
  %erf = math.erf %x : f32
  %power = math.powf %x, %y : f32
  %angle = math.atan2 %x, %y : f32
  %all = vector.from_elements %exp, %log, %tanh, %erf, %power, %angle : vector<6xf32>
  vector.print %all : vector<6xf32>
  return
}

func.func private @double(%x: f64, %y: f64) {
  %sin, %cos = math.sincos %x : f64
  %root = math.cbrt %x : f64
  %rest = arith.remf %x, %y : f64
  %all = vector.from_elements %sin, %cos, %root, %rest : vector<4xf64>
  vector.print %all : vector<4xf64>
  return
}

// What rounding a square loses, which is zero unless the product and the sum are fused.
func.func private @lost(%x: f64) {
  %square = arith.mulf %x, %x : f64
  %negated = arith.negf %square : f64
  %lost = math.fma %x, %x, %negated : f64
  vector.print %lost : f64
  return
}

func.func private @vectors(%four: vector<4xf32>, %two: vector<2xf64>, %matrix: vector<2x2xf32>) {
  %exp = math.exp2 %four : vector<4xf32>
  vector.print %exp : vector<4xf32>
  %round = math.round %four : vector<4xf32>
  vector.print %round : vector<4xf32>
  %finite = math.isfinite %four : vector<4xf32>
  vector.print %finite : vector<4xi1>
  %tan = math.tan %two : vector<2xf64>
  vector.print %tan : vector<2xf64>
  %log = math.log10 %matrix : vector<2x2xf32>
  vector.print %log : vector<2x2xf32>
  return
}

func.func private @powers(%bases: vector<4xi16>, %exponents: vector<4xi16>) {
  %integers = math.ipowi %bases, %exponents : vector<4xi16>
  vector.print %integers : vector<4xi16>
  %converted = arith.sitofp %bases : vector<4xi16> to vector<4xf32>
  %floats = math.fpowi %converted, %exponents : vector<4xf32>, vector<4xi16>
  vector.print %floats : vector<4xf32>
  return
}

func.func @main() {
  %two = arith.constant 2.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %minus_three = arith.constant -3.0 : f32
  // CHECK: ( 7.38906, 0.693147, 0.964028, 0.995322, 0.125, 2.55359 )
  call @single(%two, %minus_three) : (f32, f32) -> ()
  // CHECK-NEXT: ( 1, -inf, -0, -0, -inf, -3.14159 )
  call @single(%minus_zero, %minus_three) : (f32, f32) -> ()

  %huge = arith.constant 1.0e22 : f64
  %seven = arith.constant 7.0 : f64
  // CHECK-NEXT: ( -0.852201, 0.523215, 2.15443e+07, 4 )
  call @double(%huge, %seven) : (f64, f64) -> ()

  %odd = arith.constant 134217729.0 : f64
  // CHECK-NEXT: {{^}}1{{$}}
  call @lost(%odd) : (f64) -> ()

  %four = arith.constant dense<[0.5, -2.5, -149.0, 0x7F800000]> : vector<4xf32>
  %pair = arith.constant dense<[1.0, 1.0e22]> : vector<2xf64>
  %matrix = arith.constant dense<[[1.0, 1000.0], [0.0, 2.0]]> : vector<2x2xf32>
  // CHECK-NEXT: ( 1.41421, 0.176777, 1.4013e-45, inf )
  // CHECK-NEXT: ( 1, -3, -149, inf )
  // CHECK-NEXT: ( 1, 1, 1, 0 )
  // CHECK-NEXT: ( 1.55741, -1.62878 )
  // CHECK-NEXT: ( ( 0, 3 ), ( -inf, 0.30103 ) )
  call @vectors(%four, %pair, %matrix) : (vector<4xf32>, vector<2xf64>, vector<2x2xf32>) -> ()

  %bases = arith.constant dense<[-3, 2, -1, 0]> : vector<4xi16>
  %exponents = arith.constant dense<[5, -2, -7, 0]> : vector<4xi16>
  // CHECK-NEXT: ( -243, 0, -1, 1 )
  // CHECK-NEXT: ( -243, 0.25, -1, 1 )
  call @powers(%bases, %exponents) : (vector<4xi16>, vector<4xi16>) -> ()
  return
}
