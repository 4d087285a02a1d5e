from app.services.models.models import ModelRequest as ModelRequest
from sentikappa.models.plans import ModelPlan as ModelPlan
