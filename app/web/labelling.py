"""The pages for labelling."""

from fastapi import APIRouter

router = APIRouter()
