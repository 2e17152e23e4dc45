//! A program's text as it is being generated.

pub struct Program {
    pub random: fastrand::Rng,
    pub text: String,
    names: usize,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), text: String::new(), names: 0 }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// True once in so many times.
    pub fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Adds an operation that has one result, and returns its name.
    pub fn value(&mut self, operation: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", operation.as_ref()));
        name
    }

    pub fn constant(&mut self, value: impl std::fmt::Display, ty: &str) -> String {
        self.value(format!("arith.constant {value} : {ty}"))
    }
}
