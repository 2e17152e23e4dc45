// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @past_the_end(%v: vector<4xf32>) {
  // expected-error @+1 {{has position 4 in dimension 0, whose size is 4}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @stretched(%v: vector<2xf32>) {
  // expected-error @+1 {{cannot stretch a dimension of 2 to 4}}
  %0 = vector.broadcast %v : vector<2xf32> to vector<4xf32>
  return
}

// -----

func.func @offset_near_the_limit(%v: vector<8xf32>) {
  // expected-error @+1 {{cannot fit size 4 at offset 9223372036854775807}}
  %0 = vector.extract_strided_slice %v {offsets = [9223372036854775807], sizes = [4], strides = [1]}
    : vector<8xf32> to vector<4xf32>
  return
}

// -----

func.func @too_many_results(%v: vector<1000000000000xi1>) {
  // expected-error @+1 {{a type for its `elements`}}
  vector.to_elements %v : vector<1000000000000xi1>
  return
}

// -----

func.func @unequal_lengths(%a: vector<4xf32>, %b: vector<8xf32>, %acc: f32) {
  // expected-error @+1 {{has a loop `d0` over dimensions of two sizes, 4 and 8}}
  %0 = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]
  } %a, %b, %acc : vector<4xf32>, vector<8xf32> into f32
  return
}

// -----

func.func @wrong_mask(%v: vector<8xf32>, %mask: vector<4xi1>) {
  // expected-error @+1 {{needs its mask to be `vector<8xi1>`, not `vector<4xi1>`}}
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<8xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @odd_alignment(%m: memref<8xf32>, %i: index) {
  // expected-error @+2 {{a power of two, not `3 : i64`}}
  %0 = vector.load %m[%i]
    {alignment = 3} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @older_spelling(%x: f32) {
  // expected-error @+1 {{unknown operation `vector.splat`}}
  %0 = vector.splat %x : vector<4xf32>
  return
}
