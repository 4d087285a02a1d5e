"""Shares."""

from fastapi import APIRouter

router = APIRouter(tags=["Shares"])
