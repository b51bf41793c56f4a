"""Settings of the vocabularies' publishers."""

from pydantic import BaseModel


class VocabularySettings(BaseModel):
    pass
