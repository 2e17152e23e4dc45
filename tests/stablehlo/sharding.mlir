// RUN: terrace run %s --engine interp

sdy.mesh @mesh = <["x"=1]>

func.func @main() {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  %1 = sdy.sharding_constraint %0 <@mesh, [{"x"}]> : tensor<3xi32>
  sdy.sharding_group %1 group_id=0 : tensor<3xi32>
  %2 = sdy.reshard %1 <@mesh, [{}]> : tensor<3xi32>
  check.expect_eq_const %2, dense<[0, 1, 2]> : tensor<3xi32>
  return
}
