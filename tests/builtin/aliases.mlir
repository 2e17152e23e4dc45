// RUN: terrace opt %s --allow-unregistered-dialect | FileCheck %s

// Distinct attributes are numbered through the printed text, so those with an alias come first.
// CHECK: #distinct = distinct[0]<"named">
// CHECK: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK: "toy.a"() {ids = [distinct[1]<>, #distinct]}
"toy.a"() {ids = [distinct[5]<>, distinct[9]<"named">]} : () -> ()

// The properties of an unregistered operation use an alias only if something else calls for it.
// CHECK: "toy.b"() <[#map, affine_map<() -> (2)>]> {same = #map}
"toy.b"() <[affine_map<(i) -> (i + 1)>, affine_map<() -> (2)>]> {same = affine_map<(i) -> (i + 1)>} : () -> ()

// A type of a partly implemented dialect is kept as text, with the aliases in it written out.
!real = f64
// CHECK: func.func private @c(!llvm.struct<(f64, i32)>, vector<2x!llvm.ptr>)
func.func private @c(!llvm.struct<(!real,
                                   i32)>, vector<2x!llvm.ptr>)
