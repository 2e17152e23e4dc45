//! Calling an entry point on any engine: laying out the arguments, and reading the results.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::layout::{ALIGNMENT, FRAME, HEAP_END, HEAP_TOP, HELPERS, TRAP, TRAP_VALUES, export_name};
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
    /// Starts its [helpers](crate::threads), unless they run already, and returns how many there are.
    fn helpers(&mut self) -> usize {
        0
    }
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
/// Each step that takes inputs must be given those that it was prepared with.
pub struct Call<'a> {
    signature: &'a Signature,
    /// The context and the arguments' slots, as the run must find them.
    header: Vec<u8>,
    export: String,
    context: u64,
    /// The address of each array argument.
    addresses: Vec<u64>,
    first_result: u64,
}

impl<'a> Call<'a> {
    /// Checks the inputs and copies them in.
    pub fn prepare(machine: &mut dyn Machine, signature: &'a Signature, inputs: &[Array]) -> Result<Self, Trap> {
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
        header[HELPERS as usize / 8] = machine.helpers() as u64;
        let header: Vec<_> = header.iter().flat_map(|slot| slot.to_le_bytes()).collect();
        machine.write(context, &header);
        addresses.iter().zip(inputs).for_each(|(&address, input)| machine.write(address, &input.bytes));
        Ok(Self { signature, header, export: export_name(&signature.name), context, addresses, first_result })
    }

    /// Runs the kernel.
    pub fn invoke(&self, machine: &mut dyn Machine, manifest: &Manifest) -> Result<(), Trap> {
        machine.invoke(&self.export, self.context)?;
        let Some(site) = read_slot(machine, self.context + TRAP).checked_sub(1) else { return Ok(()) };
        let site = manifest.sites.get(site as usize).ok_or_else(overwritten)?;
        let values = TRAP_VALUES.map(|field| read_slot(machine, self.context + field) as i64);
        Err(Trap { message: site.text(&values), place: site.place.clone() })
    }

    /// Undoes what a run did to the call, so that it can be invoked again.
    pub fn rewind(&self, machine: &mut dyn Machine, inputs: &[Array]) {
        machine.write(self.context, &self.header);
        self.written().for_each(|(index, address)| machine.write(address, &inputs[index].bytes));
    }

    /// Copies the results out, and the arguments as the run left them.
    pub fn finish(self, machine: &mut dyn Machine, inputs: &[Array]) -> Result<Outputs, Trap> {
        let mut outputs = Outputs { results: Vec::new(), arguments: inputs.to_vec() };
        self.finish_in_place(machine, &mut outputs.arguments, &mut outputs.results).map(|()| outputs)
    }

    /// Updates the inputs that the kernel writes, and replaces `results`, whose storage is used again.
    pub fn finish_in_place(
        self,
        machine: &mut dyn Machine,
        inputs: &mut [Array],
        results: &mut Vec<Array>,
    ) -> Result<(), Trap> {
        let (mut slots, mut spare) = ((self.first_result..).step_by(8), std::mem::take(results).into_iter());
        for result in &self.signature.results {
            let fields: Vec<_> =
                slots.by_ref().take(1 + result.sizes().len()).map(|slot| read_slot(machine, slot)).collect();
            let storage = spare.next().map(|old| old.bytes);
            if !result.is_indirect() {
                results.push(Array::from_bits(result.element, Vec::new(), fields));
                continue;
            }
            let length =
                fields[1..].iter().fold(result.element.size() as u64, |length, &size| length.saturating_mul(size));
            if length > 0 && (fields[0] < self.context || fields[0].saturating_add(length) > machine.grow(0)) {
                return Err(overwritten());
            }
            let mut bytes =
                storage.filter(|bytes| bytes.len() as u64 == length).unwrap_or_else(|| vec![0; length as usize]);
            if length > 0 {
                machine.read(fields[0], &mut bytes);
            }
            results.push(Array {
                element: result.element,
                shape: fields[1..].iter().map(|&size| size as usize).collect(),
                bytes,
            });
        }
        self.written().for_each(|(index, address)| machine.read(address, &mut inputs[index].bytes));
        Ok(())
    }

    /// The position and the address of each argument that the kernel may write.
    fn written(&self) -> impl Iterator<Item = (usize, u64)> {
        self.addresses.iter().copied().enumerate().filter(|&(index, _)| self.signature.parameters[index].is_written)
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
