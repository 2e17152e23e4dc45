//! Writes pairs of scripts that mean the same. All compute on integers, so that their results are exact.

use fastrand::Rng;

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn indented(body: &str) -> String {
    body.lines().map(|line| format!("    {line}\n")).collect()
}

fn function(body: &str) -> String {
    let params = ["A", "B", "C"].map(|name| format!("{name}: T.Tensor((128,), 'int32')")).join(", ");
    format!("@T.function\ndef main({params}):\n{}", indented(body))
}

/// Any loops at all, as serial ones and with random kinds.
pub fn loops(random: &mut Rng) -> [String; 2] {
    let mut writer = Writer { random, counters: Vec::new(), values: Vec::new(), names: 0 };
    let scheduled = function(&(writer.repeat(2) + &writer.repeat(1)));
    [scheduled.replace("T.vectorized", "T.serial").replace("T.unroll", "T.serial"), scheduled]
}

struct Writer<'r> {
    random: &'r mut Rng,
    /// The names in scope: of loops, each of which stays below 24, and of other integers.
    counters: Vec<String>,
    values: Vec<String>,
    names: usize,
}

impl Writer<'_> {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn index(&mut self) -> String {
        let (i, j) = (self.counters.last().unwrap().clone(), pick(self.random, &self.counters));
        match self.random.u8(..12) {
            0 => format!("{i} + {}", self.random.u8(1..30)),
            1 => format!("{j} * 4 + {i}"),
            2 => format!("({j} * 4 + {i}) % {}", pick(self.random, &[3, 4, 8])),
            3 => format!("{i} // 2"),
            4 => format!("30 - {i}"),
            5 => format!("A[{j}] % 16"),
            6 => j,
            _ => i,
        }
    }

    fn value(&mut self, depth: u32) -> String {
        match self.random.u8(if depth == 0 { 0..4 } else { 2..9 }) {
            0 => pick(self.random, &[&self.counters[..], &self.values].concat()),
            1 => self.random.i8(-9..10).to_string(),
            2 | 3 => format!("{}[{}]", pick(self.random, &["A", "A", "A", "B", "C"]), self.index()),
            4 => {
                let function = pick(self.random, &["T.Select", "T.if_then_else"]);
                format!("{function}({}, {}, {})", self.condition(), self.value(depth - 1), self.value(depth - 1))
            }
            5 => format!("({} {})", self.value(depth - 1), pick(self.random, &["// 3", "% 5", "// -2", ">> 1", "* 3"])),
            6 => format!(
                "T.{}({}, {})",
                pick(self.random, &["min", "max"]),
                self.value(depth - 1),
                self.value(depth - 1)
            ),
            _ => format!(
                "({} {} {})",
                self.value(depth - 1),
                pick(self.random, &["+", "-", "^", "&"]),
                self.value(depth - 1)
            ),
        }
    }

    fn condition(&mut self) -> String {
        let comparison =
            format!("{} {} {}", self.index(), pick(self.random, &["<", ">=", "==", "!="]), self.random.u8(..9));
        match self.random.u8(..6) {
            0 => format!("({comparison} and {})", self.condition()),
            1 => format!("not (A[{}] > 3 or {comparison})", self.index()),
            _ => comparison,
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        let kind = pick(self.random, &["T.vectorized", "T.vectorized", "T.vectorized", "T.unroll", "T.serial"]);
        let range = pick(self.random, &["4", "4", "3", "1", "2, 7", "1, 8, step=2", "A[0] % 4"]);
        let counter = self.name("i");
        self.counters.push(counter.clone());
        let body = self.body(depth);
        self.counters.pop();
        format!("for {counter} in {kind}({range}):\n{body}")
    }

    fn body(&mut self, depth: u32) -> String {
        let outer = self.values.len();
        let statements: String = (0..self.random.u8(1..3)).map(|_| self.statement(depth)).collect();
        self.values.truncate(outer);
        indented(&statements)
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u8(if depth == 0 { 9..20 } else { 0..20 }) {
            0..4 => self.repeat(depth - 1),
            4..7 => format!("if {}:\n{}", self.condition(), self.body(depth - 1)),
            7 => format!("if {}:\n{}else:\n{}", self.condition(), self.body(depth - 1), self.body(depth - 1)),
            8 => format!("if {}:\n    {}\n", self.condition(), pick(self.random, &["break", "continue"])),
            9..12 => {
                let (name, value) = (self.name("x"), self.value(1));
                self.values.push(name.clone());
                format!("{name}{} = {value}\n{}", pick(self.random, &["", ": T.int32"]), self.statement(depth))
            }
            _ => {
                let (tensor, operator) = (pick(self.random, &["B", "C"]), pick(self.random, &["=", "=", "^="]));
                format!("{tensor}[{}] {operator} ({}) % 1000\n", self.index(), self.value(2))
            }
        }
    }
}

/// A sum over a window of a tensor that is computed first, whole or for each tile.
pub fn blocks(random: &mut Rng) -> [String; 2] {
    let (length, window, tile) = (random.u32(5..30), random.u32(1..5), random.u32(1..9));
    let (tiles, needed) = (length.div_ceil(tile), length + window - 1);
    let plain = format!(
        "for i in range({length}):\n    C[i] = 0\n    for k in range({window}):\n        C[i] += (A[i + k] * 3 + 1) * B[k]"
    );
    let block = |axis: &str, extent: u32, body: &str| {
        let header = format!("v = T.axis.spatial({extent}, {axis})\nT.where({axis} < {extent})\n");
        indented(&format!("with T.sblock('b'):\n{}", indented(&(header + body))))
    };
    let inner = pick(random, &["T.serial", "T.vectorized", "T.unroll"]);
    let produce =
        |count: u32, axis| format!("for p in {inner}({count}):\n{}", block(axis, needed, "X[v] = A[v] * 3 + 1"));
    let (before, within) = match random.bool() {
        true => (produce(needed, "p"), String::new()),
        false => (String::new(), produce(tile + window - 1, &format!("o * {tile} + p"))),
    };
    let (row, update) = (
        format!("o * {tile} + i"),
        format!("r = T.axis.reduce({window}, k)\nwith T.init():\n    Y[v] = 0\nY[v] += X[v + r] * B[r]"),
    );
    let mut nest = [format!("for i in {inner}({tile}):\n"), format!("for k in range({window}):\n")];
    random.shuffle(&mut nest);
    let sum = nest[0].clone() + &indented(&(nest[1].clone() + &block(&row, length, &update)));
    let copy = format!("for i in {inner}({tile}):\n{}", block(&row, length, "C[v] = Y[v]"));
    let scheduled = format!(
        "X = T.sblock_alloc_buffer(({needed},), 'int32')\nY = T.sblock_alloc_buffer(({length},), 'int32', scope='local')\n\
         {before}for o in {}({tiles}):\n{}",
        pick(random, &["T.serial", "T.parallel"]),
        indented(&(within + &sum + &copy))
    );
    [function(&plain), function(&scheduled)]
}

/// Rounds in which each thread publishes a value and takes in another's: as a loop for each step, and as one launch.
pub fn threads(random: &mut Rng) -> [String; 2] {
    let count = random.u32(2..9);
    let each = |step: &str| format!("for t in range({count}):\n    {}\n", step.replace("own", "Own[t]"));
    let (mut plain, mut launched) = (each("own = A[t]"), "own = A[t]\n".to_string());
    for _ in 0..random.u8(1..4) {
        let other = format!("(t * {} + {}) % {count}", random.u8(..4), random.u8(..4));
        let steps = ["S[t] = own + t".into(), format!("own = (own * 3 + S[{other}]) % 1000")];
        let header =
            pick(random, &["for r in range(2):\n", "for r in range(B[0] % 3):\n", "if B[1] > 2:\n", "if True:\n"]);
        plain += &(header.to_string() + &indented(&steps.each_ref().map(|step| each(step)).concat()));
        launched += &(header.to_string() + &indented(&steps.join("\n")));
    }
    let plain =
        format!("Own = T.alloc_local((8,), 'int32')\nS = T.alloc_local((8,), 'int32')\n{plain}{}", each("C[t] = own"));
    let mut start = [
        "own: T.int32\n".into(),
        "S = T.alloc_shared((8,), 'int32')\n".into(),
        format!("t = T.launch_thread('threadIdx.x', {count})\n"),
    ];
    random.shuffle(&mut start);
    [function(&plain), function(&(start.concat() + &launched + "C[t] = own"))]
}
