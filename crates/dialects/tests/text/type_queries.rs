//! The questions and casts that the library offers on types, checked against their text.

use terrace_dialects::quant::{QuantizedType, StorageType};
use terrace_dialects::sparse_tensor::{Encoding, LevelFormat};
use terrace_ir::parse::{parse_attribute, parse_type};

#[test]
fn quantized_types_cast_between_their_three_forms() {
    let ctx = &terrace_dialects::context();
    let ty = |text| parse_type(ctx, text).unwrap();
    let (floats, integers) = (ty("tensor<4xf32>"), ty("tensor<4xi8>"));
    let tensor = ty("tensor<4x!quant.uniform<i8<-127:127>:f32, 0.5>>");
    let quantized = QuantizedType::of_element(ctx, tensor).unwrap();
    assert_eq!(quantized.storage, Some(StorageType { min: -127, ..StorageType::full(true, 8).unwrap() }));
    assert!(quantized.is_fixed_point());
    assert_eq!(QuantizedType::cast_to_expressed_type(ctx, tensor), Some(floats));
    assert_eq!(QuantizedType::cast_to_storage_type(ctx, tensor), Some(integers));
    assert_eq!(quantized.cast_from_expressed_type(ctx, floats), Some(tensor));
    assert_eq!(quantized.cast_from_storage_type(ctx, integers), Some(tensor));
    assert_eq!(quantized.cast_expressed_to_storage_type(ctx, floats), Some(integers));
    assert_eq!(quantized.cast_from_storage_type(ctx, floats), None);
    assert_eq!(quantized.cast_from_expressed_type(ctx, ty("memref<4xf32>")), None);
}

#[test]
fn a_blocked_encoding_has_an_inverse() {
    let ctx = &terrace_dialects::context();
    let text = "#sparse_tensor.encoding<{map = (i, j) -> (i floordiv 2 : dense, j : compressed, i mod 2 : dense)}>";
    let encoding = Encoding::of(ctx, parse_attribute(ctx, text).unwrap()).unwrap();
    assert_eq!(encoding.levels[1].format, LevelFormat::Compressed);
    assert_eq!(encoding.level_to_dim().unwrap().to_string(), "(d0, d1, d2) -> (d0 * 2 + d2, d1)");
}

#[test]
fn a_strided_layout_is_also_a_map() {
    let ctx = &terrace_dialects::context();
    let ty = parse_type(ctx, "memref<2x3xf32, strided<[?, 2], offset: ?>>").unwrap();
    assert_eq!(ty.layout_map(ctx).unwrap().to_string(), "(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1 * 2)");
}

#[test]
fn dense_elements_take_another_shape_of_the_same_size() {
    let ctx = &terrace_dialects::context();
    let flat = parse_attribute(ctx, "dense<[1, 2]> : tensor<2xi8>").unwrap().as_dense(ctx).unwrap();
    let reshaped = |ty| flat.reshape(ctx, parse_type(ctx, ty).unwrap()).map(|attribute| attribute.display(ctx));
    assert_eq!(reshaped("tensor<2x1xi8>").unwrap(), "dense<[[1], [2]]> : tensor<2x1xi8>");
    assert_eq!(reshaped("tensor<3xi8>"), None);
}
