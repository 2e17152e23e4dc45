// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @counter_as_symbol(%n: index) {
  affine.for %i = 0 to %n {
    // expected-error @+1 {{cannot take this value as `s0` of its upper bound}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @indirect(%order: memref<8xindex>, %data: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %at = affine.load %order[%i] : memref<8xindex>
    // expected-error @+1 {{cannot take this value as `d0` of its subscripts}}
    %x = affine.load %data[%at] : memref<8xf32>
  }
  return
}

// -----

func.func @no_min(%n: index) {
  // expected-error @+1 {{`min` must come before it}}
  affine.for %i = 0 to affine_map<()[n] -> (n, 8)>()[%n] {
  }
  return
}

// -----

func.func @wrong_reduction(%x: i32) {
  // expected-error @+1 {{reduces with `addf`, which needs a float, not `i32`}}
  %sum = affine.parallel (%i) = (0) to (8) reduce ("addf") -> i32 {
    affine.yield %x : i32
  }
  return
}
