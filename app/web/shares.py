"""The pages for shares."""

from fastapi import APIRouter

router = APIRouter()
