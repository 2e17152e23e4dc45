// RUN: terrace opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// Outside a function, values may form a ring.
// CHECK: tensor.dim
%index = arith.constant 0 : index
%ping = tensor.insert %index into %pong[%index] : tensor<?xindex>
%pong = tensor.insert %index into %ping[%index] : tensor<?xindex>
%size = tensor.dim %pong, %index : tensor<?xindex>
"test.use"(%size) : (index) -> ()
