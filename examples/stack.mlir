// pipeline:
// view: wasm

// Celsius to Fahrenheit: c * 1.8 + 32.
//
// WebAssembly is a stack machine. f64.mul names
// no operands: it takes the top two values, and
// leaves their product in their place.
func.func @fahrenheit(%c: f64) -> f64 {
  %scale = arith.constant 1.8 : f64
  %offset = arith.constant 32.0 : f64
  %scaled = arith.mulf %c, %scale : f64
  %f = arith.addf %scaled, %offset : f64
  return %f : f64
}
