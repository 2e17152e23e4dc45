//! Flat memory. Nothing here is checked.

use terrace_ir::declare::prelude::*;

type_constraints! {
    ADDRESS = "an address, `i32` or `i64`", |_, ty| ty == Type::I32 || ty == Type::I64;
}

operations! {
    /// Reads a value at an address plus a constant. With `bytes`, it reads only so many and extends them with zeros.
    LoadOp = "machine.load"(address: one(ADDRESS)) -> (result: one(ANY)) attributes(offset: default(I32, "0 : i32"), bytes: optional(I32)) {
        effects: [(Read, "")],
        format: " $address{ + $offset}{ bytes $bytes}$attributes : $type(address), $type(result)",
        example: "%0 = machine.load %p + 16 : i32, vector<4xf32>",
        verify: |ir, op: LoadOp| verify_access(ir, *op, op.offset(ir), op.bytes(ir), op.result(ir)),
    }

    /// Writes a value at an address plus a constant. With `bytes`, it writes only so many of the lowest.
    StoreOp = "machine.store"(value: one(ANY), address: one(ADDRESS)) attributes(offset: default(I32, "0 : i32"), bytes: optional(I32)) {
        effects: [(Write, "")],
        format: " $value, $address{ + $offset}{ bytes $bytes}$attributes : $type(address), $type(value)",
        example: "machine.store %x, %p bytes 1 : i32, i32",
        verify: |ir, op: StoreOp| verify_access(ir, *op, op.offset(ir), op.bytes(ir), op.value(ir)),
    }

    /// Copies bytes between two ranges, which may overlap.
    CopyOp = "machine.copy"(target: one(ADDRESS), source: one(ADDRESS), length: one(ADDRESS)) {
        traits: SAME_TYPE,
        effects: [(Read, ""), (Write, "")],
        format: " $target, $source, $length$attributes : $type(target)",
        example: "machine.copy %to, %from, %bytes : i32",
    }

    /// Reserves bytes for as long as the module is loaded. Those that `contents` does not give are zero.
    DataOp = "machine.data"() attributes(sym_name: required(SymbolName), size: required(I64), contents: optional(Bytes)) {
        traits: SYMBOL,
        format: " $sym_name[$size]{ = $contents}$attributes",
        example: "machine.data @table[4] = \"\\01\\02\"",
        verify: verify_data,
    }

    /// Gives the address of a `machine.data`.
    AddressOp = "machine.address"() -> (result: one(ADDRESS)) attributes(symbol: required(FlatSymbol)) {
        traits: PURE,
        format: " $symbol$attributes : $type(result)",
        example: "machine.data @table[4]\nfunc.func @table_address() -> i32 {\n  %0 = machine.address @table : i32\n  return %0 : i32\n}",
        verify_symbols: verify_address,
    }

    /// Gives the address of the record that the host and the kernel share during a call.
    ContextOp = "machine.context"() -> (result: one(ADDRESS)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%0 = machine.context : i32",
    }

    /// Tries to make the memory reach an address, and gives the address at which it then ends, or 0 if it cannot grow.
    GrowOp = "machine.grow"(wanted: one(INT64)) -> (result: one(INT64)) {
        effects: [(Write, "")],
        format: " $wanted$attributes",
        example: "%end = machine.grow %wanted",
    }
}

/// Builds accesses to flat memory.
pub trait MemoryBuilder {
    /// `machine.load`.
    fn load_at(&mut self, address: Value, offset: u64, ty: Type) -> Value;
    /// `machine.store`.
    fn store_at(&mut self, value: Value, address: Value, offset: u64);
}

impl MemoryBuilder for Builder<'_, '_> {
    fn load_at(&mut self, address: Value, offset: u64, ty: Type) -> Value {
        LoadOp::build(self, address).with("offset", offset as i32).returning(&[ty]).value()
    }

    fn store_at(&mut self, value: Value, address: Value, offset: u64) {
        StoreOp::build(self, value, address).with("offset", offset as i32).finish();
    }
}

fn verify_access(ir: &Ir, op: Operation, offset: i64, bytes: Option<i64>, value: Value) -> Result {
    ensure!(ir, op, offset >= 0, "cannot have a negative offset");
    ensure!(
        ir,
        op,
        bytes.is_none_or(|bytes| matches!(bytes, 1 | 2) && value.ty(ir) == Type::I32),
        "can only narrow an `i32`, to 1 or 2 bytes"
    );
    Ok(())
}

fn verify_data(ir: &Ir, op: DataOp) -> Result {
    ensure!(ir, op, op.size(ir) >= op.contents(ir).map_or(0, <[u8]>::len) as i64, "is smaller than its contents");
    Ok(())
}

fn verify_address(ir: &Ir, op: AddressOp, tables: &mut SymbolTables) -> Result {
    let is_data = tables.lookup(ir, *op, op.symbol(ir)).is_some_and(|symbol| symbol.is::<DataOp>(ir));
    ensure!(ir, op, is_data, "refers to `@{}`, which is not a `machine.data`", op.symbol(ir));
    Ok(())
}
