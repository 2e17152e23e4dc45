//! Calling an entry point on any engine: laying out the arguments, and reading the results.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::{ALIGNMENT, FRAME, HEAP_END, HEAP_TOP, TRAP, TRAP_VALUES, export_name};
use crate::{Array, Manifest, Parameter, Place, Signature};

/// A loaded module and its memory.
pub trait Machine {
    /// The first address that is free for a call.
    fn heap_start(&mut self) -> u64;
    /// Makes the memory reach `end` if it can, and returns where it ends.
    fn grow(&mut self, end: u64) -> u64;
    /// Copies bytes in, below the end.
    fn write(&mut self, address: u64, bytes: &[u8]);
    /// Copies bytes out, from between the start of the heap and the end.
    fn read(&mut self, address: u64, bytes: &mut [u8]);
    /// Calls an export with the address of a context.
    ///
    /// # Errors
    /// If the engine itself stopped the run.
    fn invoke(&mut self, export: &str, context: u64) -> Result<(), String>;
}

/// Why a run stopped early.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Trap {
    /// What went wrong.
    pub message: String,
    /// Where in the source.
    pub place: Option<Place>,
}

/// What a run gave.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Outputs {
    /// The results.
    pub results: Vec<Array>,
    /// The arguments, as the run left them.
    pub arguments: Vec<Array>,
}

/// A call whose arguments are in a machine's memory. Its steps are apart so that the middle one can be timed.
pub struct Call<'a> {
    signature: &'a Signature,
    inputs: &'a [Array],
    export: String,
    context: u64,
    /// The address of each array argument.
    addresses: Vec<u64>,
    first_result: u64,
}

impl<'a> Call<'a> {
    /// Checks the inputs and copies them in.
    pub fn prepare(machine: &mut dyn Machine, signature: &'a Signature, inputs: &'a [Array]) -> Result<Self, Trap> {
        signature.check(inputs)?;
        let slots = |parameters: &[Parameter]| {
            parameters.iter().map(|parameter| 8 + 8 * parameter.sizes().len() as u64).sum::<u64>()
        };
        let context = machine.heap_start().next_multiple_of(ALIGNMENT);
        let first_result = context + FRAME + slots(&signature.parameters);
        let mut top = (first_result + slots(&signature.results)).next_multiple_of(ALIGNMENT);
        let (mut header, mut addresses) = (vec![0; FRAME as usize / 8], Vec::new());
        for (parameter, input) in signature.parameters.iter().zip(inputs) {
            header.push(if parameter.is_indirect() { top } else { input.bits(0) });
            header.extend(input.shape.iter().map(|&size| size as u64));
            addresses.push(top);
            top = (top + input.bytes.len() as u64).next_multiple_of(ALIGNMENT);
        }
        let end = machine.grow(top);
        if end < top {
            return Err("the inputs do not fit in the kernel's memory".to_string().into());
        }
        (header[HEAP_TOP as usize / 8], header[HEAP_END as usize / 8]) = (top, end);
        machine.write(context, &header.iter().flat_map(|slot| slot.to_le_bytes()).collect::<Vec<_>>());
        addresses.iter().zip(inputs).for_each(|(&address, input)| machine.write(address, &input.bytes));
        Ok(Self { signature, inputs, export: export_name(&signature.name), context, addresses, first_result })
    }

    /// Runs the kernel.
    pub fn invoke(&self, machine: &mut dyn Machine, manifest: &Manifest) -> Result<(), Trap> {
        machine.invoke(&self.export, self.context)?;
        let Some(site) = read_slot(machine, self.context + TRAP).checked_sub(1) else { return Ok(()) };
        let site = manifest.sites.get(site as usize).ok_or_else(overwritten)?;
        let values = TRAP_VALUES.map(|field| read_slot(machine, self.context + field) as i64);
        Err(Trap { message: site.text(&values), place: site.place.clone() })
    }

    /// Copies the results and the written arguments out.
    pub fn finish(self, machine: &mut dyn Machine) -> Result<Outputs, Trap> {
        let mut arguments = self.inputs.to_vec();
        for ((parameter, argument), &address) in
            self.signature.parameters.iter().zip(&mut arguments).zip(&self.addresses)
        {
            if parameter.is_written {
                machine.read(address, &mut argument.bytes);
            }
        }
        let mut slots = (self.first_result..).step_by(8);
        let result = |result: &Parameter| {
            let fields: Vec<_> =
                slots.by_ref().take(1 + result.sizes().len()).map(|slot| read_slot(machine, slot)).collect();
            if !result.is_indirect() {
                return Ok(Array::from_bits(result.element, Vec::new(), fields));
            }
            let length =
                fields[1..].iter().fold(result.element.size() as u64, |length, &size| length.saturating_mul(size));
            if length > 0 && (fields[0] < self.context || fields[0].saturating_add(length) > machine.grow(0)) {
                return Err(overwritten());
            }
            let mut bytes = vec![0; length as usize];
            if length > 0 {
                machine.read(fields[0], &mut bytes);
            }
            Ok(Array { element: result.element, shape: fields[1..].iter().map(|&size| size as usize).collect(), bytes })
        };
        Ok(Outputs { results: self.signature.results.iter().map(result).collect::<Result<_, _>>()?, arguments })
    }
}

impl Outputs {
    /// The arrays worth showing, by name: the results, then the arguments that are outputs or may have been written.
    pub fn shown<'a>(&'a self, signature: &'a Signature) -> impl Iterator<Item = (&'a str, &'a Array)> {
        let written =
            signature.parameters.iter().zip(&self.arguments).filter(|(own, _)| own.is_written || own.is_output);
        signature
            .results
            .iter()
            .zip(&self.results)
            .chain(written)
            .map(|(parameter, array)| (parameter.name.as_str(), array))
    }
}

fn read_slot(machine: &mut dyn Machine, address: u64) -> u64 {
    let mut bytes = [0; 8];
    machine.read(address, &mut bytes);
    u64::from_le_bytes(bytes)
}

fn overwritten() -> Trap {
    "the kernel overwrote the record of its own call".to_string().into()
}

impl From<String> for Trap {
    fn from(message: String) -> Self {
        Self { message, place: None }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|Place(file, line, column)| write!(f, "{file}:{line}:{column}: "))?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for Trap {}
