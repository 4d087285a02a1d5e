"""Labels."""

from fastapi import APIRouter

router = APIRouter(tags=["Labels"])
