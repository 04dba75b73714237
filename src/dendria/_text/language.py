"""Choosing the language of all that dendria says."""

from dendria._errors import InputError, suggestion
from dendria._messages import languages


def set_language(language: str | None) -> None:
    """Choose the language of messages, summaries, worked steps, workbooks, figures and reports.

    The choice holds for the whole process, and for results that exist already.

    Parameters
    ----------
    language : {"en", "zh"} or None
        English or Simplified Chinese. A locale's name, such as "zh_CN", will do. None goes back to
        the default, which is ``DENDRIA_LANG`` or else the system's language.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.set_language("zh")
    >>> try:
    ...     dn.Minkowski(-1)
    ... except dn.InputError as error:
    ...     print(error)
    闵可夫斯基距离的 p 必须大于 0，不能是 -1。
    >>> dn.set_language("en")
    """
    code = languages.language_of(language) if isinstance(language, str) else None
    if code is None and language is not None:
        raise InputError(
            "unknown_language",
            "There is no language {given!r}. {remedy}",
            given=language,
            remedy=suggestion(language, languages.LANGUAGES),
        )
    languages.chosen = code
