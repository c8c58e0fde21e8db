from tests import echoing

model = echoing.model
