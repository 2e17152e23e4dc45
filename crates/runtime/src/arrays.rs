//! NumPy's `.npy` and `.npz` files.

use std::io::{self, Cursor, Read, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use terrace_host::layout::MAX_BUFFER_BYTES;
use terrace_host::{Array, Element};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Reads one array, in either byte order and either memory order.
pub fn read_npy(mut reader: impl Read) -> io::Result<Array> {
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
        array.bytes.chunks_mut(element.size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        let stored_at = |position: usize| {
            let dimensions = array.shape.iter().zip(header.strides()).rev();
            dimensions
                .fold((0, position), |(sum, rest), (&size, &stride)| (sum + rest % size * stride as usize, rest / size))
                .0
        };
        array = Array::from_bits(
            element,
            array.shape.clone(),
            (0..array.count()).map(|position| array.bits(stored_at(position))),
        );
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
        _ if element.is_float() => TypeChar::Float,
        _ if element.is_signed() => TypeChar::Int,
        _ => TypeChar::Uint,
    }
}
