"""Batches."""

from fastapi import APIRouter

router = APIRouter(tags=["Batches"])
