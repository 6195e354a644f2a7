"""Parse a column of date strings, in the one day/month/year order that fits all of them.

The time of day is split off first, so that only the distinct days are parsed: by pandas if they
are in a common format, and otherwise by dateparser, which is slower but knows other languages.
"""

import datetime
import re
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from dateparser.data.languages_info import language_order
lazy from dateparser.date import DateDataParser
lazy from dateparser.languages.loader import default_loader

from tfidf_nb.validation import format_value

_SAMPLE_SIZE = 12
#: dateparser's most used languages. The others mostly add false matches for names and labels.
_LANGUAGE_COUNT = 60
#: Formats for pandas, with each run of punctuation replaced by a space.
_FORMATS_BY_ORDER = frozendict(
    DMY=("%d %m %Y", "%d %m %y"), MDY=("%m %d %Y", "%m %d %y"), YMD=("%y %m %d",)
)
_UNAMBIGUOUS_FORMATS = (
    *("%Y %m %d", "%Y %m", "%m %Y", "%b %y", "%d %b %y", "%d %b %Y", "%d %B %Y"),
    *("%b %d %y", "%b %d %Y", "%B %d %Y", "%a %b %d %Y", "%a %d %b %Y", "%A %B %d %Y"),
)
#: Rewrites of 20210301, 20210301T1135, "2015 11.35" and "2000:13:55" with the usual separators.
_REWRITES = (
    (r"^([12]\d{3})(\d\d)(\d\d)(T?\d{4,6}Z?)?$", r"\1-\2-\3\4"),
    (r"^(\d{4}-\d\d-\d\d)T?(\d\d)(\d\d)(Z?)$", r"\1 \2:\3\4"),
    (r"^(\d{4}-\d\d-\d\d)T?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"(\d{4}):(\d\d:\d\d)", r"\1 \2"),
    (r"(:\d\d),(\d+)$", r"\1.\2"),
    (r"(\d,? \d\d?)\.(\d\d(?:\.\d\d)?(?: ?[A-Za-z]+)*)$", r"\1:\2"),
)
_TIMESTAMP = (
    r"^(?:(?P<day>.*[\d日])(?:T|[ ,]+(?:at |à |um |- )?))?"
    r"(?P<hour>[01]?\d|2[0-3])[:h](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))?"
    r"\s*(?i:(?P<meridiem>[ap])\.?m\.?)?\s*(?P<zone>[A-Z]{0,5}(?:[-+][\d:]+)?)(?P<year> \d{4})?"
    r"(?: \(.*\))?$"
)
#: A year and then a smaller unit, as in 2019-20, 2020-W07, 202012 or 2021-03-15_notes.txt.
_YEAR_FIRST_LABEL = r"[12]\d{3}([-/_.]W?\d\d?|0[1-9]|1[0-2])(\D|$)"
#: A date by its shape, whether or not it is valid. 1.9.10 is a version number.
_DATE_SHAPE = (
    r"[012]\d{3}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+[^-/. ]+[-/. ]+[12]\d{3}"
    r"|\d\d?[-/][^-/ ]+[-/]\d\d|\d\d\.\d\d\.\d\d|.*\d[月월] ?\d\d?[日일].*"
)
#: 13.3.21, whose day tells it from a version number.
_DOTTED_DATE = r"(1[3-9]|2\d|3[01])\.\d\d?\.\d\d"
#: The minimum for a parse attempt: a year in full, or a month beside a year of two digits.
_DATE_CANDIDATE = (
    r"(^|\D)[12]\d{3}(\D|$)|[^\P{Nd}0-9]{4}"
    r"|^\d\d?[-/ ]+\S+[-/ ]\d\d$|^\pL{3}-\d\d$|^\pL+\.? \d\d?,? '?\d\d$"
)
#: A numbered period, such as "Week 10", "FY22" or "1990s".
_NUMBERED_PERIOD = r"(?i)(?:week|wk?|day|month|quarter|year|fy)[-_ ]?\d+|\d+0'?s"
#: A relative date, or a season or a part of a year beside its year.
_VAGUE_DATE = (
    r"(?i)\bago$|^(?:spring|summer|fall|autumn|winter|[hq]\d|w(?:eek)? ?\d\d?)\W+(?:fy)?\d\d+$"
)
_LANGUAGES = ("da", "de", "en", "es", "fi", "fr", "hu", "it", "nb", "nl", "pt", "ru", "sv", "tr")
_WORD = re.compile(r"[^\W\d_]+")
_ADVICE = "Convert the column first, with pd.to_datetime(..., format=...)"


def parse_dates(strings: pd.Index[Any], subject: str, wall_clock: bool) -> pd.Index[Any] | None:
    """Return `strings` as timestamps or quarters, or None if they are not dates.

    Times of day, numbered periods and labels that start with a year become ordered categories.
    Ambiguous or invalid dates raise a ValueError that names `subject`. See `apply_offsets` for
    `wall_clock`.
    """
    if strings.str.fullmatch(r"[12]\d{3}[- ]?Q[1-4]|Q[1-4][- ][12]\d{3}").all():
        quarters = strings.str.replace(r"(Q\d).(\d+)|[- ]", r"\2\1", regex=True)
        return pd.PeriodIndex(quarters, freq="Q")
    day_strings, times, offsets = _split_timestamps(strings)
    if (day_strings == "").all():
        utc_times = times if offsets.hasnans else times - offsets
        return pd.CategoricalIndex(strings, strings[utc_times.argsort()].unique(), ordered=True)
    day_strings = day_strings.where(day_strings != "", strings)
    codes, uniques = day_strings.factorize(sort=True)
    days = pd.Index(uniques)
    is_date_shaped = days.str.fullmatch(_DATE_SHAPE).mean() > 0.5 or (
        days.str.fullmatch(_DOTTED_DATE).any() and not _parse_with_formats(days, "DMY").hasnans
    )
    is_numbered = (
        strings.str.fullmatch(_NUMBERED_PERIOD).all()
        and strings.str.lower().str.replace(r"[\d\W_]", "", regex=True).nunique() == 1
    )
    if is_numbered or (not is_date_shaped and strings.str.match(_YEAR_FIRST_LABEL).all()):
        if _parse_with_formats(days, "YMD").hasnans:
            numbers = strings.str.findall(r"\d+").map(lambda digits: tuple(map(int, digits)))
            categories = strings[numbers.argsort()].unique()
            return pd.CategoricalIndex(strings, categories, ordered=True)
    elif not (is_date_shaped or (day_strings != strings).mean() > 0.5 or _are_dates(days)):
        if subject and len(days) > 1 and all(map(_resembles_date, _sample_strings(days))):
            raise ValueError(
                f"{subject} has text such as {format_value(days[0])}, which resembles a date but "
                f"cannot be put in time order. {_ADVICE}, or to an ordered pd.Categorical."
            )
        return None
    return apply_offsets(_parse_unambiguous(days, subject).take(codes) + times, offsets, wall_clock)


@cache
def _load_calendar_words() -> frozenset[tuple[str, str]]:
    """Return (word, English name) for each month's and weekday's names and abbreviations."""
    days = pd.date_range("2024-01-01", "2024-12-31")
    return frozenset(
        (word, name)
        for locale in default_loader.get_locales(list(_LANGUAGES))
        for name in {*days.month_name(), *days.day_name()}
        for word in locale.info[name.lower()]
    )


def find_calendar_names(text: str) -> set[str]:
    """Return the English names of the months and weekdays that `text` mentions."""
    words = _WORD.findall(text.lower())
    return {name for word, name in _load_calendar_words() if word in words}


def _resembles_date(text: str) -> bool:
    """Return whether `text` is a vague date, or has a month or weekday alone or with a year."""
    is_candidate = len(_WORD.findall(text)) == 1 or re.search(r"(?<!\d)[12]\d{3}(?!\d)", text)
    return bool(re.search(_VAGUE_DATE, text) or (is_candidate and find_calendar_names(text)))


def apply_offsets(
    local_times: pd.DatetimeIndex, offsets: pd.TimedeltaIndex, wall_clock: bool
) -> pd.DatetimeIndex:
    """Return `local_times` as written, in their time zone if they share one UTC offset.

    If mixed `offsets` change their order, return them in UTC, unless `wall_clock` is True.
    """
    if offsets.hasnans:
        return local_times
    if offsets.nunique() == 1:
        return local_times.tz_localize(datetime.timezone(offsets[0]))
    utc_times = local_times - offsets
    local_ranks, utc_ranks = (times.factorize(sort=True)[0] for times in (local_times, utc_times))
    is_same_order = np.array_equal(local_ranks, utc_ranks)
    return local_times if wall_clock or is_same_order else utc_times.tz_localize("UTC")


def _split_timestamps(strings: pd.Index[Any]) -> tuple[pd.Index[Any], Any, Any]:
    """Return each string's day (as text), time of day and UTC offset (NaT if it has none)."""
    column = pa.array(strings.array)
    for pattern, replacement in _REWRITES:
        column = pc.replace_substring_regex(column, pattern, replacement)
    matches = pc.extract_regex(column, _TIMESTAMP)
    day, hour, minute, second, meridiem, zone, year = (
        pd.Index(field.fill_null(""), dtype="str") for field in matches.flatten()
    )
    hours, minutes, seconds = (("0" + field).astype(float) for field in (hour, minute, second))
    hours = hours.where(meridiem == "", hours % 12 + 12 * (meridiem.str.lower() == "p"))
    microseconds = np.rint((3600 * hours + 60 * minutes + seconds).to_numpy() * 1e6)
    zone_codes, zones = zone.factorize()
    offsets = pd.TimedeltaIndex([_parse_offset(name) for name in zones]).take(zone_codes)
    days = (day + year).where(hour != "", pd.Index(column, dtype="str"))
    return days, pd.TimedeltaIndex(microseconds.astype("timedelta64[us]")), offsets


def _parse_offset(zone: str) -> datetime.timedelta | None:
    parsed = zone and DateDataParser(["en"]).get_date_data(f"2000-01-01 00:00 {zone}").date_obj
    return parsed.utcoffset() if parsed else None


def _sample_strings(strings: pd.Index[Any]) -> pd.Index[Any]:
    return strings[:: -(-len(strings) // _SAMPLE_SIZE)]


def _are_dates(days: pd.Index[Any]) -> bool:
    """Return whether more than half of a sample of `days` can be parsed."""
    sample = _sample_strings(days)
    candidates = sample[sample.str.contains(_DATE_CANDIDATE) & (sample.str.len() <= 50)]
    return 2 * len(candidates) > len(sample) and any(
        2 * len(_parse_days(candidates, order).dropna()) > len(sample)
        for order in _list_orders(candidates)
    )


def _list_orders(days: pd.Index[Any]) -> list[str]:
    """Return the field orders under which `days` could be different dates."""
    if days.str.match(r"\d{4}|\d\d[年년]").all():
        return ["YMD"]
    has_numeric_month = days.str.contains(r"\b\d\d?[-/. ]+\d\d?\b").any()
    return list(_FORMATS_BY_ORDER) if has_numeric_month else ["DMY"]


def _parse_with_formats(days: pd.Index[Any], order: str) -> pd.DatetimeIndex:
    """Parse the `days` that are in a common format, with NaT for the others."""
    days = days.str.replace(r"[-/.,_' ]+", " ", regex=True).str.strip()
    dates = np.full(len(days), np.datetime64("NaT", "us"))
    for date_format in (*_FORMATS_BY_ORDER[order], *_UNAMBIGUOUS_FORMATS):
        if not (is_unparsed := np.isnat(dates)).any():
            break
        unparsed = days[is_unparsed]
        sample = pd.to_datetime(_sample_strings(unparsed), format=date_format, errors="coerce")
        if sample.notna().any():
            dates[is_unparsed] = pd.to_datetime(unparsed, format=date_format, errors="coerce")
    return pd.DatetimeIndex(dates)


def _parse_days(days: pd.Index[Any], order: str) -> pd.DatetimeIndex:
    """Parse `days` in the field order `order`, with NaT for the invalid ones."""
    dates = _parse_with_formats(days, order).to_numpy(copy=True)
    # dateparser would accept an invalid numeric date, such as 2019-20, as something else.
    is_unparsed = np.isnat(dates) & ~days.str.fullmatch(r"[-/. 0-9]*")
    if is_unparsed.any():
        dates[is_unparsed] = _parse_localized(days[is_unparsed], order)
    return pd.DatetimeIndex(dates)


def _parse_localized(days: pd.Index[Any], order: str) -> list[datetime.datetime | None]:
    """Parse `days` with dateparser, all in one language if there is one that fits them all."""
    settings = {
        "PARSERS": ["absolute-time"],
        "REQUIRE_PARTS": ["month", "year"],
        "PREFER_DAY_OF_MONTH": "first",
        "DATE_ORDER": order,
        "STRICT_DATE_ORDER": "all",
    }
    parser = DateDataParser(language_order[:_LANGUAGE_COUNT], settings=settings)
    sample_results = map(parser.get_date_data, _sample_strings(days))
    languages = list(dict.fromkeys(result.locale for result in sample_results if result.locale))
    if not languages:
        return [None] * len(days)
    # A month name can differ by language: "listopad" is November in Polish, October in Croatian.
    language_parsers = [DateDataParser([language], settings=settings) for language in languages]
    for language_parser in [*language_parsers, parser]:
        dates = [language_parser.get_date_data(day).date_obj for day in days]
        if all(dates):
            break
    return [date and date.replace(tzinfo=None) for date in dates]


def _parse_unambiguous(days: pd.Index[Any], subject: str) -> pd.DatetimeIndex:
    """Parse `days` in the only field order that fits them all, or raise ValueError."""
    orders, sample = _list_orders(days), _sample_strings(days)
    orders = [order for order in orders if not _parse_days(sample, order).hasnans] or orders
    dates_by_order = {order: _parse_days(days, order) for order in orders}
    valid = {order: dates for order, dates in dates_by_order.items() if not dates.hasnans}
    if not valid:
        invalid = min((days[dates.isna()] for dates in dates_by_order.values()), key=len)
        raise ValueError(
            f"{subject} has dates as text, but {format_value(invalid[0])} cannot be read in the "
            f'same way as the others. {_ADVICE}; errors="coerce" drops the invalid values.'
        )
    current_year = datetime.date.today().year
    # Nearly every dd/mm/yy is also a valid yy/mm/dd, whose years are scattered over 2001 to 2031.
    if len(valid) > 1 and "YMD" in valid:
        spans = [dates.max() - dates.min() for dates in valid.values()]
        if spans[-1] >= spans[0] or valid["YMD"].max().year > current_year:
            del valid["YMD"]
    (order, dates), *alternatives = valid.items()
    for other_order, other_dates in alternatives:
        if (is_different := dates != other_dates).any():
            index = int(is_different.argmax())
            raise ValueError(
                f"{subject} has dates such as {format_value(days[index])}, where the day and the "
                f"{'year' if other_order == 'YMD' else 'month'} are ambiguous: it is "
                f"{dates[index].date()} or {other_dates[index].date()}. {_ADVICE}, giving the "
                f"order {'/'.join(order)} or {'/'.join(other_order)}."
            )
    # A year from 00 to 68 is parsed as 20xx, which would put 1965 after 2020.
    last_day = days[int(dates.argmax())]
    if dates.max().year > current_year + 10 and str(dates.max().year) not in last_day:
        raise ValueError(
            f"{subject} has dates such as {format_value(last_day)}, where the century is "
            "ambiguous. Write the years in full."
        )
    return dates
