// A test may give results that no host can take.

func.func @narrow() -> i4 {
  %0 = arith.constant 7 : i4
  return %0 : i4
}

func.func @test_narrow() {
  return
}
