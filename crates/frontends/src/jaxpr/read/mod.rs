//! Reads the printed form of a jaxpr.
//!
//! Line breaks mean nothing in it: a long equation wraps, and short ones share a line with `;` between them.

mod cursor;
mod python;
mod types;

use terrace_ir::parse::Source;
use terrace_ir::{HashMap, Result, did_you_mean};

use self::cursor::Cursor;
use super::{Atom, Equation, Jaxpr, JaxprId, Program, Variable};

impl Program {
    /// Reads a printed jaxpr.
    ///
    /// # Errors
    /// At the first syntax error, or name that is not defined.
    pub fn read(source: Source) -> Result<Self> {
        let mut reader = Reader { cursor: Cursor::new(source), jaxprs: Vec::new(), shared: Vec::new() };
        let main = reader.group()?;
        if reader.cursor.rest().is_empty() {
            Ok(Self { jaxprs: reader.jaxprs, main })
        } else {
            Err(reader.cursor.unexpected("nothing more"))
        }
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    jaxprs: Vec<Jaxpr>,
    /// The named jaxprs of the innermost group, each with its first use until it is defined.
    shared: Vec<HashMap<&'a str, (JaxprId, Option<Cursor<'a>>)>>,
}

/// A jaxpr that is being read, and the positions of its variables. It sees none of those around it.
#[derive(Default)]
struct Scope<'a> {
    jaxpr: Jaxpr,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Reader<'a> {
    /// Reads `let name = {…} in … {…}`. A name may be used before its `let`.
    fn group(&mut self) -> Result<JaxprId> {
        self.shared.push(HashMap::default());
        while self.cursor.eat_word("let") {
            // The name is that of a Python function, which may have been set to any text.
            let (start, name) = (self.cursor, self.cursor.take(|character| !"=\n".contains(character)).trim_end());
            let id = self.shared_jaxpr(name, start);
            if self.names().insert(name, (id, None)).is_some_and(|(_, used)| used.is_none()) {
                return Err(start.error(format_args!("the jaxpr `{name}` is defined twice")));
            }
            self.cursor.expect("=")?;
            self.jaxprs[id.0] = Jaxpr { name: Some(name.into()), ..self.jaxpr()? };
            self.cursor.expect_word("in")?;
        }
        let main = self.inner_jaxpr()?;
        let undefined = self.shared.pop().into_iter().flatten().filter_map(|(name, (_, used))| Some((name, used?)));
        match undefined.min_by_key(|(_, used)| used.place()) {
            Some((name, used)) => Err(used
                .error(format_args!("there is no jaxpr `{name}`"))
                .hint(format!("JAX prints it first, as `let {name} = …`: paste the whole text"))),
            None => Ok(main),
        }
    }

    fn names(&mut self) -> &mut HashMap<&'a str, (JaxprId, Option<Cursor<'a>>)> {
        self.shared.last_mut().expect("a group is open")
    }

    /// The jaxpr of this name, which is written at `start`.
    fn shared_jaxpr(&mut self, name: &'a str, start: Cursor<'a>) -> JaxprId {
        let next = JaxprId(self.jaxprs.len());
        let (id, _) = *self.names().entry(name).or_insert((next, Some(start)));
        self.jaxprs.extend((id == next).then(Jaxpr::default));
        id
    }

    fn inner_jaxpr(&mut self) -> Result<JaxprId> {
        let jaxpr = self.jaxpr()?;
        self.jaxprs.push(jaxpr);
        Ok(JaxprId(self.jaxprs.len() - 1))
    }

    fn jaxpr(&mut self) -> Result<Jaxpr> {
        let mut scope = Scope::default();
        scope.jaxpr.place = self.cursor.place();
        self.cursor.descend()?;
        self.cursor.expect("{")?;
        self.cursor.expect_word("lambda")?;
        let constants = self.binders()?;
        scope.bind(constants)?;
        self.cursor.expect(";")?;
        let inputs = self.binders()?;
        scope.jaxpr.inputs = scope.bind(inputs)?;
        self.cursor.expect(".")?;
        self.cursor.expect_word("let")?;
        while !self.at_outputs() {
            let equation = self.equation(&mut scope)?;
            scope.jaxpr.equations.push(equation);
            self.cursor.eat(";");
        }
        self.cursor.expect_word("in")?;
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            let atom = self.atom(&scope)?;
            scope.jaxpr.outputs.push(atom);
            self.cursor.eat(",");
        }
        // JAX lists the effects here, if it is asked to.
        if self.cursor.eat(":") {
            self.cursor.skip_braces()?;
        }
        self.cursor.expect("}")?;
        self.cursor.ascend();
        Ok(scope.jaxpr)
    }

    /// Whether `in (` comes next. In a long jaxpr there is also a variable called `in`.
    fn at_outputs(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat_word("in") && ahead.rest().starts_with('(') && !ahead.at_literal()
    }

    fn at_binder(&self) -> bool {
        let mut ahead = self.cursor;
        let name = ahead.word();
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !matches!(name, "True" | "False")
            && ahead.eat(":")
    }

    fn binders(&mut self) -> Result<Vec<(Cursor<'a>, Variable)>> {
        let mut binders = Vec::new();
        while self.at_binder() {
            let (start, name) = (self.cursor, self.cursor.word().into());
            self.cursor.expect(":")?;
            binders.push((start, Variable { name, aval: self.cursor.aval()? }));
        }
        Ok(binders)
    }

    fn equation(&mut self, scope: &mut Scope<'a>) -> Result<Equation> {
        let ((first_line, column), outputs) = (self.cursor.place(), self.binders()?);
        if !outputs.is_empty() {
            self.cursor.expect("=")?;
        }
        let (place, primitive) = (
            self.cursor.place(),
            self.cursor.take(|character| character.is_alphanumeric() || "_-".contains(character)),
        );
        if primitive.is_empty() {
            return Err(self.cursor.unexpected("an equation, or `in` and the outputs"));
        }
        let parameters = if self.cursor.rest().starts_with('[') && !self.cursor.at_literal() {
            self.parameters(primitive)?
        } else {
            Default::default()
        };
        let mut inputs = Vec::new();
        while self.at_operand(scope, column) {
            inputs.push(self.atom(scope)?);
        }
        let lines = first_line..self.cursor.last_line() + 1;
        Ok(Equation { outputs: scope.bind(outputs)?, primitive: primitive.into(), parameters, inputs, place, lines })
    }

    /// Whether the equation that started in this column goes on.
    fn at_operand(&self, scope: &Scope, column: u32) -> bool {
        let mut ahead = self.cursor;
        let (starts_line, is_indented) = (ahead.place().0 > ahead.last_line(), ahead.place().1 > column);
        if self.cursor.at_literal() {
            // Among thousands of variables, some are called `inf` and `nan`. JAX indents operands that it wraps.
            let is_assigned =
                !ahead.word().is_empty() && ahead.eat(":") && ahead.aval().is_ok() && ahead.rest().starts_with('=');
            return !(self.at_binder() && (is_assigned || starts_line && !is_indented));
        }
        // The next equation starts with its primitive, if it defines nothing.
        let word = ahead.word();
        let is_primitive = starts_line && !is_indented && !scope.positions.contains_key(word);
        !(word.is_empty() || is_primitive || self.at_binder() || self.at_outputs())
    }

    fn atom(&mut self, scope: &Scope) -> Result<Atom> {
        if self.cursor.at_literal() {
            return self.cursor.literal();
        }
        let (start, name) = (self.cursor, self.cursor.word());
        match scope.positions.get(name) {
            Some(&position) => Ok(Atom::Variable(position)),
            None if name.is_empty() => Err(start.unexpected("a variable, or a literal with its type")),
            None if name.starts_with(|character: char| character.is_ascii_digit()) => Err(start
                .error("this literal has no type")
                .hint("older versions of JAX leave it out; write it as in `1.0:f32[]`".to_string())),
            None => Err(start
                .error(format_args!("`{name}` is not defined here"))
                .hint(did_you_mean(name, scope.positions.keys()))),
        }
    }
}

impl<'a> Scope<'a> {
    fn bind(&mut self, binders: Vec<(Cursor<'a>, Variable)>) -> Result<std::ops::Range<usize>> {
        let first = self.jaxpr.variables.len();
        for (start, variable) in binders {
            let name = { start }.word();
            if name != "_" && self.positions.insert(name, self.jaxpr.variables.len()).is_some() {
                return Err(start.error(format_args!("`{name}` is defined twice")));
            }
            self.jaxpr.variables.push(variable);
        }
        Ok(first..self.jaxpr.variables.len())
    }
}
