//! Operations in which several processes take part.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::types::*;
use super::{ChannelHandle, IntegerTable, Pairs};

operations! {
    /// Gives the number of this replica of the program.
    ReplicaIdOp = "stablehlo.replica_id"() -> (result: one(POSITION)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = stablehlo.replica_id : tensor<ui32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::process_id)],
    }

    /// Gives the number of this partition of the program.
    PartitionIdOp = "stablehlo.partition_id"() -> (result: one(POSITION)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = stablehlo.partition_id : tensor<ui32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::process_id)],
    }

    /// Joins the operands of every process in a group along a dimension.
    AllGatherOp = "stablehlo.all_gather"(inputs: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(
            all_gather_dim: required(I64), replica_groups: required(AnyAttribute), channel_handle: optional(ChannelHandle),
            use_global_device_ids: flag(Unit),
        )
    {
        example: "%0 = \"stablehlo.all_gather\"(%x) <{all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}>\n  \
                  : (tensor<4xf32>) -> tensor<8xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::all_gather)],
    }

    /// Combines the operands of every process in a group, element by element.
    AllReduceOp = "stablehlo.all_reduce"(inputs: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(replica_groups: required(AnyAttribute), channel_handle: optional(ChannelHandle), use_global_device_ids: flag(Unit))
        regions(computation: one(One))
    {
        example: "%0 = \"stablehlo.all_reduce\"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({\n\
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):\n  %sum = stablehlo.add %a, %b : tensor<f32>\n  \
                  stablehlo.return %sum : tensor<f32>\n}) : (tensor<4xf32>) -> tensor<4xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::collective::all_reduce)],
    }

    /// Combines the operands of every process in a group, and gives each process one part.
    ReduceScatterOp = "stablehlo.reduce_scatter"(operand: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(
            scatter_dimension: required(I64), replica_groups: required(AnyAttribute), channel_handle: optional(ChannelHandle),
            use_global_device_ids: flag(Unit),
        )
        regions(computation: one(One))
    {
        example: "%0 = \"stablehlo.reduce_scatter\"(%x) <{scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({\n\
                  ^bb0(%a: tensor<f32>, %b: tensor<f32>):\n  %sum = stablehlo.add %a, %b : tensor<f32>\n  \
                  stablehlo.return %sum : tensor<f32>\n}) : (tensor<4xf32>) -> tensor<2xf32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::collective::reduce_scatter)],
    }

    /// Splits its operands among the processes of a group, and joins the parts that it receives.
    AllToAllOp = "stablehlo.all_to_all"(inputs: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(
            split_dimension: required(I64), concat_dimension: required(I64), split_count: required(I64),
            replica_groups: required(AnyAttribute), channel_handle: optional(ChannelHandle),
        )
    {
        example: "%0 = \"stablehlo.all_to_all\"(%x) <{split_dimension = 1, concat_dimension = 0, split_count = 2,\n  \
                  replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2x4xf32>) -> tensor<4x2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::all_to_all)],
    }

    /// Gives every process in a group the operand of the first.
    CollectiveBroadcastOp = "stablehlo.collective_broadcast"(operand: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(replica_groups: required(AnyAttribute), channel_handle: optional(ChannelHandle))
    {
        example: "%0 = \"stablehlo.collective_broadcast\"(%x) <{replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>}>\n  \
                  : (tensor<4xf32>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::collective_broadcast)],
    }

    /// Sends the operand of each source process to its target.
    CollectivePermuteOp = "stablehlo.collective_permute"(operand: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(source_target_pairs: required(Pairs<'static>), channel_handle: optional(ChannelHandle))
    {
        example: "%0 = \"stablehlo.collective_permute\"(%x) <{source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>}>\n  \
                  : (tensor<4xf32>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::collective_permute)],
    }

    /// Adds up the operands of every replica in a group.
    CrossReplicaSumOp = "stablehlo.cross-replica-sum"(operand: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(replica_groups: required(IntegerTable))
    {
        example: "%0 = \"stablehlo.cross-replica-sum\"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}>\n  \
                  : (tensor<4xf32>) -> tensor<4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::elementwise::one_type)],
    }

    /// Starts the one collective or slicing operation in its region, and does not wait for it.
    AsyncStartOp = "stablehlo.async_start"(inputs: many(ARRAY)) -> (result: one(FUTURE)) regions(body: one(One)) {
        example: "%0 = \"stablehlo.async_start\"(%x) ({\n^bb0(%a: tensor<4xf32>):\n  \
                  %half = stablehlo.slice %a [0:2] : (tensor<4xf32>) -> tensor<2xf32>\n  stablehlo.return %half : tensor<2xf32>\n\
                  }) : (tensor<4xf32>) -> !stablehlo.future<tensor<2xf32>>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::collective::async_start)],
    }

    /// Waits for what `stablehlo.async_start` started, and gives its results.
    AsyncDoneOp = "stablehlo.async_done"(operand: one(FUTURE)) -> (results: many(ARRAY)) {
        example: "%0 = \"stablehlo.async_done\"(%future) : (!stablehlo.future<tensor<2xf32>>) -> tensor<2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::collective::async_done)],
    }
}
