//! NumPy's `.npy` and `.npz` files.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::layout::MAX_BUFFER_BYTES;
use crate::{Array, Element, Signature};

/// Reads one array, in either byte order and either memory order.
pub fn read_npy(reader: impl Read) -> io::Result<Array> {
    let mut reader = BufReader::new(reader);
    refuse_nested_header(reader.fill_buf()?)?;
    let header = NpyHeader::from_reader(&mut reader)?;
    let unsupported = || io::Error::other(format!("arrays of type {} are not supported", header.dtype().descr()));
    let DType::Plain(ty) = header.dtype() else { return Err(unsupported()) };
    let element = Element::ALL
        .into_iter()
        .find(|&element| (kind(element), element.size() as u64) == (ty.type_char(), ty.size_field()))
        .ok_or_else(unsupported)?;
    let length = header.shape().iter().fold(element.size() as u64, |length, &size| length.saturating_mul(size));
    if length > MAX_BUFFER_BYTES {
        return Err(io::Error::other(format!("an array is larger than the limit of {MAX_BUFFER_BYTES} bytes")));
    }
    let mut array =
        Array { element, shape: header.shape().iter().map(|&size| size as usize).collect(), bytes: Vec::new() };
    if reader.take(length).read_to_end(&mut array.bytes)? as u64 != length {
        return Err(io::Error::other("an array is cut short"));
    }
    if ty.endianness() == Endianness::Big {
        array.bytes.chunks_mut(element.part().size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        let stored_at = |position: usize| {
            let dimensions = array.shape.iter().zip(header.strides()).rev();
            dimensions
                .fold((0, position), |(sum, rest), (&size, &stride)| (sum + rest % size * stride as usize, rest / size))
                .0
        };
        let element_at = |position| &array.bytes[stored_at(position) * element.size()..][..element.size()];
        array.bytes = (0..array.count()).flat_map(element_at).copied().collect();
    }
    if element == Element::Bool {
        array.bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    Ok(array)
}

/// Reads every array of an archive, with its key.
pub fn read_npz(bytes: &[u8]) -> io::Result<Vec<(String, Array)>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let count = archive.len();
    let read = |index| {
        let member = archive.by_index(index)?;
        let name = member.name()?.into_owned();
        Ok((name.strip_suffix(".npy").unwrap_or(&name).to_string(), read_npy(member)?))
    };
    (0..count).map(read).collect()
}

/// Puts the arrays of an archive in the order of a function's parameters, which they name or number, and
/// [completes](Signature::complete) them. One that was not there has its parameter's name as its key.
pub fn as_arguments(stored: Vec<(String, Array)>, signature: &Signature) -> Result<(Vec<String>, Vec<Array>), String> {
    let positions = signature.place(&stored.iter().map(|(key, _)| Some(key.as_str())).collect::<Vec<_>>())?;
    let (mut keys, mut given): (Vec<_>, Vec<_>) =
        signature.parameters.iter().map(|own| (own.name.clone(), None)).unzip();
    for (position, (key, array)) in positions.into_iter().zip(stored) {
        (keys[position], given[position]) = (key, Some(array));
    }
    Ok((keys, signature.complete(given, None)?))
}

/// An archive of arrays under their keys.
pub fn write_npz<'a>(arrays: impl IntoIterator<Item = (&'a str, &'a Array)>) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (key, array) in arrays {
        archive.start_file(
            format!("{key}.npy"),
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true),
        )?;
        let ty = format!("<{}{}", kind(array.element), array.element.size()).parse().map_err(io::Error::other)?;
        let shape: Vec<_> = array.shape.iter().map(|&size| size as u64).collect();
        npyz::WriteOptions::new_header_only()
            .dtype(DType::Plain(ty))
            .shape(&shape)
            .writer(&mut archive)
            .write_header_only()?
            .write_all(&array.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn kind(element: Element) -> TypeChar {
    match element {
        Element::Bool => TypeChar::Bool,
        // NumPy has no such type, and saves that of `ml_dtypes` as two raw bytes.
        Element::BF16 => TypeChar::RawData,
        Element::Complex64 | Element::Complex128 => TypeChar::Complex,
        _ if element.is_float() => TypeChar::Float,
        _ if element.is_signed() => TypeChar::Int,
        _ => TypeChar::Uint,
    }
}

/// The time to parse a header doubles with each level of brackets, and a plain array's has two.
fn refuse_nested_header(start: &[u8]) -> io::Result<()> {
    let length = match *start {
        [_, _, _, _, _, _, 1, _, a, b, ..] => 10 + usize::from(u16::from_le_bytes([a, b])),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        _ => 0,
    };
    let brackets = start.get(..length).map(|header| header.iter().filter(|byte| b"([{".contains(byte)).count());
    match brackets {
        Some(..8) => Ok(()),
        _ => Err(io::Error::other("this is not a plain NumPy array")),
    }
}
