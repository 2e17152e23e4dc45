//! Calls to code that is defined elsewhere, and transfers to and from the host.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::{
    control::{erase_proved_assertion, erase_unused_call},
    dynamism::call_without_known_shapes,
};
use super::types::*;
use super::{ChannelHandle, OutputOperandAlias, Pairs, Transpose, TriangularSystem};

operations! {
    /// Calls a function that the implementation provides.
    CustomCallOp = "stablehlo.custom_call"(inputs: many(FOREIGN)) -> (results: many(FOREIGN))
        attributes(
            call_target_name: required(SymbolName), has_side_effect: assumed(Bool, "false"), backend_config: optional(AnyAttribute),
            api_version: assumed(I32, "1 : i32"), called_computations: assumed(ArrayOf<FlatSymbol>, "[]"),
            operand_layouts: optional(Array), result_layouts: optional(Array),
            output_operand_aliases: assumed(ArrayOf<OutputOperandAlias<'static>>, "[]"),
        )
    {
        format: " $call_target_name($inputs)$attributes : $signature(operands, results)",
        example: "stablehlo.custom_call @shape_assertion(%holds) {error_message = \"n must be even\", has_side_effect = true}\n  \
                  : (tensor<i1>) -> ()",
        verify: rules::verify,
        interfaces: [rule!(rules::external::custom_call)],
        canonicalize: [pattern!(erase_proved_assertion), pattern!(erase_unused_call), pattern!(call_without_known_shapes)],
    }

    /// Names an operation that a function of the module spells out, so that a compiler may replace it as a whole.
    CompositeOp = "stablehlo.composite"(inputs: many(VALUE)) -> (results: many(VALUE))
        attributes(
            composite_name "name": required(Text), composite_attributes: assumed(Dictionary, "{}"), decomposition: required(FlatSymbol),
            version: assumed(I32, "0 : i32"),
        )
        regions(composite_regions: many(Any))
    {
        format: " $composite_name $inputs{ ($composite_regions)}$attributes : $signature(operands, results)",
        example: "func.func private @gelu(tensor<4xf32>) -> tensor<4xf32>\nfunc.func @layer(%x: tensor<4xf32>) {\n  \
                  %0 = stablehlo.composite \"nn.gelu\" %x {decomposition = @gelu} : (tensor<4xf32>) -> tensor<4xf32>\n  return\n}",
        verify: rules::verify,
        interfaces: [rule!(rules::external::composite)],
        verify_symbols: rules::external::verify_decomposition,
    }

    /// Reads tensors from the host's queue.
    InfeedOp = "stablehlo.infeed"(token: one(TOKEN)) -> (results: many(ARRAY_OR_TOKEN))
        attributes(infeed_config: default(Bytes, "\"\""), layout: optional(Array))
    {
        example: "%x, %next = \"stablehlo.infeed\"(%token) : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)",
        verify: rules::verify,
        interfaces: [rule!(rules::external::infeed)],
    }

    /// Writes tensors to the host's queue.
    OutfeedOp = "stablehlo.outfeed"(inputs: many(ARRAY), token: one(TOKEN)) -> (result: one(TOKEN))
        attributes(outfeed_config: default(Bytes, "\"\""))
    {
        example: "%next = \"stablehlo.outfeed\"(%x, %token) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token",
    }

    /// Sends tensors over a channel.
    SendOp = "stablehlo.send"(inputs: many(ARRAY), token: one(TOKEN)) -> (result: one(TOKEN))
        attributes(channel_handle: required(ChannelHandle), is_host_transfer: assumed(Bool, "false"), source_target_pairs: optional(Pairs<'static>))
    {
        example: "%next = \"stablehlo.send\"(%x, %token) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>,\n  \
                  is_host_transfer = true}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token",
        verify: rules::verify,
        interfaces: [rule!(rules::external::send)],
    }

    /// Receives tensors from a channel.
    RecvOp = "stablehlo.recv"(token: one(TOKEN)) -> (results: many(ARRAY_OR_TOKEN))
        attributes(channel_handle: required(ChannelHandle), is_host_transfer: assumed(Bool, "false"), source_target_pairs: optional(Pairs<'static>))
    {
        example: "%x, %next = \"stablehlo.recv\"(%token) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>,\n  \
                  is_host_transfer = true}> : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)",
        verify: rules::verify,
        interfaces: [rule!(rules::external::recv)],
    }
}

impl CustomCallOp {
    /// One of the characters by which a call of LAPACK takes its options.
    pub fn letter(self, ir: &Ir, name: &str) -> Option<u8> {
        let options = self.attribute(ir, "mhlo.backend_config").or_else(|| self.backend_config(ir))?;
        options.entry(ir, name)?.splat_bits(ir)?.try_into().ok()
    }

    /// The options of a call of LAPACK's `trsm`.
    pub fn system(self, ir: &Ir) -> Option<TriangularSystem> {
        let form = match self.letter(ir, "trans_x")? {
            b'T' => Transpose::Transpose,
            b'C' => Transpose::Adjoint,
            _ => Transpose::NoTranspose,
        };
        let [side, triangle, diagonal] = ["side", "uplo", "diag"].map(|name| self.letter(ir, name));
        Some(TriangularSystem {
            is_right: side? == b'R',
            is_lower: triangle? == b'L',
            has_unit_diagonal: diagonal? == b'U',
            form,
        })
    }
}
