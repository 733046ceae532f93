"""Turn lists, arrays, frames and tensors into columns, without importing their libraries."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column, ranks_among
from rocline.inputs.dates import PANDAS_PERIOD, period_names
from rocline.inputs.lists import Items, from_few_texts, from_objects

# NumPy and Arrow lack these. They go by name, since older versions of Polars lack them too.
WIDE_POLARS_INTEGERS = ("Int128", "UInt128")
_NARROWEST_IMAGE = 32  # a narrower matrix need not be as tall to be taken for a table


class Ratings(np.ndarray[Any, Any]):
    """An array of ordered categories, such as `read` gives, which keeps their order as scores."""

    categories: Sequence[Any] | None  # from the lowest score to the highest

    @staticmethod
    def of(cells: Sequence[Any], categories: Sequence[Any]) -> Ratings:
        ratings = np.fromiter(cells, object, len(cells)).view(Ratings)
        ratings.categories = categories
        return ratings

    def __array_finalize__(self, parent: object) -> None:
        self.categories = getattr(parent, "categories", None) if self.dtype == object else None


def to_column(data: Any, name: str) -> Column:
    """`data` as a column, sharing its memory where possible. `name` is used in messages."""
    if type(data) is np.ndarray:
        return _from_array(data, name)
    if isinstance(data, Column):
        return data
    if isinstance(data, Ratings) and data.categories and data.ndim == 1:
        rank_of = {None: -1} | {rating: rank for rank, rating in enumerate(data.categories)}
        if rank_of.keys() >= set(data):
            ranks = np.fromiter(map(rank_of.__getitem__, data), np.intp, len(data))
            return Column(ranks, ranks < 0, data.categories, ordered=True)
    if is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame"):
        _require_one_column(data.shape, name)
        data = data.iloc[:, 0] if hasattr(data, "iloc") else data.to_series()
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        _require_one_column(data.shape, name)
        data = data.column(0)
    if is_instance(data, "pandas", "Series", "Index"):
        return _from_pandas(data, name)
    if is_instance(data, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(sys.modules["pandas"].Series(data), name)
    if is_instance(data, "polars", "Series"):
        return _from_polars(data, name)
    if is_instance(data, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(data, name)
    if isinstance(data, np.ndarray) and hasattr(data, "mask"):
        column = _from_array(np.asarray(data), name)
        masked = np.ma.getmaskarray(data).reshape(-1)
        return column._replace(absent=masked if column.absent is None else masked | column.absent)
    if hasattr(data, "__array__"):
        return _from_array(to_array(data), name)
    if not isinstance(data, Iterable) or isinstance(data, str | bytes | Mapping | Set):
        raise InputError(
            f"{name} is a {type(data).__name__}. Pass a list, array or column with a value per row."
        )
    return _from_list(data if isinstance(data, list | tuple) else list(data), name)


def to_array(data: Any) -> NDArray[Any]:
    """An array or tensor of any shape as a NumPy array of the same values."""
    if is_instance(data, "torch", "Tensor"):
        if data.element_size() < 4 and data.is_floating_point():
            # NumPy has no bfloat16 or float8; float32 holds each of their values.
            data = data.detach().float()
        data = data.numpy(force=True)
    return np.asarray(data)


def flattened(y_true: Any, y_score: Any, *others: Any) -> tuple[Any, ...]:
    """Masks and their scores, of any one shape, with a row per cell; any other input as it is.

    `others`, such as weights, have that shape too, or 1 along the axes that they do not vary on.
    """
    shape = _shape(y_true)
    axes = [length for length in shape if length != 1]
    if len(axes) < 2 or axes != [length for length in _shape(y_score) if length != 1]:
        return y_true, y_score, *others
    mask, scores = (to_cells(data) for data in (y_true, y_score))
    # Pooling a column per class would answer another question than the one that was meant.
    if len(shape) == 2 and (shape[1] == 2 or (shape[0] > shape[1] and _is_one_hot(mask))):
        _require_one_column(shape, "y_score")
    if len(shape) == 2 and shape[0] > shape[1] * (2 if shape[1] < _NARROWEST_IMAGE else 8):
        raise InputError(
            f"y_true and y_score have shape {shape}, as if each column were a label. For that, use "
            "rocline.multilabel. To pool all cells, as of a mask, pass both through .ravel()."
        )
    spread = []
    for data in others:
        if len(_shape(data)) > 1:
            cells = to_cells(data)
            if cells.ndim == len(shape) and all(
                length in (1, full) for length, full in zip(cells.shape, shape, strict=True)
            ):
                data = cells.reshape(-1) if cells.shape == shape else _spread(cells, shape)
        spread.append(data)
    return mask.reshape(-1), scores.reshape(-1), *spread


def to_cells(data: Any) -> NDArray[Any]:
    """`to_array`, keeping the mask of a masked array, or of a list of its rows."""
    if isinstance(data, list | tuple) and data and _holds_masks(data):
        return np.ma.stack(data)
    return data if isinstance(data, np.ndarray) and hasattr(data, "mask") else to_array(data)


def is_instance(data: object, module: str, *classes: str) -> bool:
    """`isinstance` for a library that is loaded only if the caller uses it."""
    library = sys.modules.get(module)
    for name in classes if library is not None else ():  # quicker than `any`, on every batch
        # While another thread imports a library, it is listed but lacks its classes.
        if isinstance(data, getattr(library, name, ())):
            return True
    return False


def is_spark(data: object) -> bool:
    """Whether it is a PySpark DataFrame, of a classic session or of Spark Connect."""
    modules = ("pyspark.sql", "pyspark.sql.connect.dataframe")
    return any(is_instance(data, module, "DataFrame") for module in modules)


def require_same_row_order(inputs: Mapping[str, Any]) -> None:
    """Refuse pandas inputs that hold the same rows in different orders."""
    if "pandas" not in sys.modules:
        return
    indexed = [
        (name, data.index)
        for name, data in inputs.items()
        if type(data) is not np.ndarray and is_instance(data, "pandas", "Series", "DataFrame")
    ]
    distinct: list[tuple[str, Any]] = []
    for name, index in indexed:
        if index.nlevels > 1 and None not in index.names and len({*index.names}) == index.nlevels:
            index = index.reorder_levels(sorted(index.names, key=str))
        if any(index.equals(other) for _, other in distinct):
            continue
        for other_name, other in distinct:
            if _same_keys(index, other):
                raise InputError(
                    f"The indexes of {other_name} and {name} differ: they hold the same keys in "
                    "different orders. Align them with .loc or .reindex, or pass .to_numpy() to "
                    "pair the rows by position."
                )
        distinct.append((name, index))


def _shape(data: Any) -> tuple[int, ...]:
    """The shape of an array, a tensor or nested lists. Frames, whose columns differ, have none."""
    if isinstance(data, list | tuple) and not isinstance(data, Column):
        if data and not isinstance(data[0], str | bytes) and hasattr(data[0], "__len__"):
            with contextlib.suppress(ValueError, RuntimeError, TypeError):
                return np.shape(data)
        return ()
    if not hasattr(data, "__array__") or hasattr(data, "columns"):
        return ()
    return tuple(getattr(data, "shape", ()))


def _holds_masks(rows: Items) -> bool:
    if "numpy.ma" not in sys.modules or not isinstance(rows[0], list | tuple | np.ndarray):
        return False
    return any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, rows)))


def _is_one_hot(mask: NDArray[Any]) -> bool:
    return all((np.count_nonzero(rows, axis=1) == 1).all() for rows in (mask[:8], mask))


def _spread(cells: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    for axis, length in enumerate(shape):
        cells = cells.repeat(length // cells.shape[axis], axis)
    return cells.reshape(-1)


def _same_keys(index: Any, other: Any) -> bool:
    if len(index) != len(other) or index.nlevels != other.nlevels:
        return False
    return bool(index.isin(other).all() and other.isin(index).all())


def _require_one_column(shape: tuple[int, ...], name: str) -> None:
    if len(shape) == 2 and shape[1] == 1:
        return
    remedy = "Pass one value per row."
    if len(shape) == 2 and shape[1] > 1 and shape[0] > 1:
        remedy = (
            "Pass one column, such as [:, 1] of two class probabilities, or use "
            "rocline.multiclass for a column per class."
        )
    elif len(shape) > 2:
        remedy = "Pass one value per row, or labels and scores of one shape."
    raise InputError(f"{name} has shape {shape}. {remedy}")


def _from_array(array: NDArray[Any], name: str) -> Column:
    if array.ndim != 1:
        _require_one_column(array.shape, name)
        array = array[:, 0]
    kind = array.dtype.kind
    if kind in "biuf":
        return Column(array if array.dtype.isnative else array.astype(array.dtype.newbyteorder()))
    if kind in "USOT":
        # Variable-width strings may hold a missing value, which compares as equal to all.
        few = None if kind == "T" else from_few_texts(array)
        return few or from_objects(array.tolist(), name)
    if kind in "Mm":
        levels, codes = np.unique(array, return_inverse=True)
        return Column(codes, np.isnat(array), list(levels), ordered=True)
    if kind == "V" and array.dtype.names is None and np.can_cast(array.dtype, np.float32):
        return Column(array.astype(np.float32))  # bfloat16 from JAX or TensorFlow
    raise InputError(f"{name} has type {array.dtype}. Pass real numbers or text.")


def _from_list(items: Items, name: str) -> Column:
    if items and isinstance(items[0], list | tuple | np.ndarray) and np.ndim(items[0]):
        try:
            nested = to_cells(items) if _holds_masks(items) else np.array(items, dtype=object)
        except ValueError:  # matrices of unequal shapes
            return from_objects(items, name)
        return to_column(nested, name)
    if items and isinstance(items[0], str):
        return _from_array(np.fromiter(items, object, len(items)), name)
    return from_objects(items, name)


def _from_pandas(series: Any, name: str) -> Column:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(series.to_numpy(), name)
    if dtype.name == "category":
        codes = series.array.codes
        return Column(codes, codes < 0, dtype.categories.tolist(), bool(dtype.ordered))
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_arrow(sys.modules["pyarrow"].array(series.array), name)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        values = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(values, np.asarray(series.isna()))
    codes, levels = series.factorize()
    return Column(codes, codes < 0, levels.tolist())


def _from_polars(series: Any, name: str) -> Column:
    polars = sys.modules["polars"]
    dtype = series.dtype
    absent = series.is_null().to_numpy() if series.null_count() else None
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        if dtype == polars.String and absent is None:
            few = from_few_texts(series, lambda text: (series != text).to_numpy())
            if few is not None:
                return few
        if dtype != polars.Enum:
            series = series.cast(polars.Enum(series.drop_nulls().unique().cast(polars.String)))
        codes = series.to_physical().fill_null(0).to_numpy()
        return Column(codes, absent, series.dtype.categories.to_list(), dtype == polars.Enum)
    if hasattr(dtype, "ext_name") and dtype.ext_name() == PANDAS_PERIOD:
        codes, ordinals = _from_polars(series.ext.storage(), name).coded()
        return Column(codes, absent, period_names(ordinals, dtype.ext_metadata()))
    if dtype.is_temporal():
        return _from_array(series.to_numpy(), name)
    too_wide = dtype.is_decimal() or str(dtype) in WIDE_POLARS_INTEGERS
    if too_wide or not (dtype.is_numeric() or dtype == polars.Boolean):
        return _from_list(series.to_list(), name)
    # With nulls left in, integers would come back as floats.
    filled = series if absent is None else series.fill_null(strategy="zero")
    return Column(filled.to_numpy(), absent)


def _from_arrow(array: Any, name: str) -> Column:
    arrow = sys.modules["pyarrow"]
    if isinstance(array, arrow.ChunkedArray):
        if arrow.types.is_dictionary(array.type) and array.type.ordered:
            # Arrow would join different orders as it first meets their categories.
            orders = [chunk.dictionary.to_pylist() for chunk in array.chunks if len(chunk)]
            for order in filter(None, orders):
                ranks_among(order, next(filter(None, orders)), name)
            array = arrow.chunked_array([c for c in array.chunks if len(c)], array.type)
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if (
        getattr(getattr(array.type, "value_type", array.type), "extension_name", "")
        == PANDAS_PERIOD
    ):
        periods = array.dictionary.take(array.indices) if hasattr(array, "indices") else array
        return _from_pandas(periods.to_pandas(), name)
    if array.type in (arrow.string(), arrow.large_string(), arrow.string_view()):
        array = array.dictionary_encode()
    absent = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    if arrow.types.is_dictionary(array.type) and not array.dictionary.null_count:
        codes = array.indices.fill_null(0).to_numpy()
        return Column(codes, absent, array.dictionary.to_pylist(), array.type.ordered)
    if absent is not None and arrow.types.is_integer(array.type):
        return Column(array.fill_null(0).to_numpy(), absent)
    if arrow.types.is_primitive(array.type):
        return _from_array(array.to_numpy(zero_copy_only=False), name)
    return _from_list(array.to_pylist(), name)
