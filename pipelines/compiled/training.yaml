# PIPELINE DEFINITION
# Name: tessvet-training
# Description: Train an ensemble on any mix of stored data, real sectors, simulations and injections, and register it. Example: sectors 14, 15 and simulated_stars 20000. To fine-tune the champion on your verdicts, add labels s3://tessvet/verdicts.csv and model models:/tessvet@champion. With 0, folds and epochs are the preset's.
# Inputs:
#    archive: str [Default: '']
#    candidate_weight: float [Default: 0.5]
#    candidates: str [Default: '']
#    classes: str [Default: '']
#    data: str [Default: '']
#    epochs: int [Default: 0.0]
#    fold_average: str [Default: 'mean']
#    folds: int [Default: 0.0]
#    folds_per_pod: int [Default: 1.0]
#    global_blocks: int [Default: 4.0]
#    gpus: int [Default: 0.0]
#    injected_stars: int [Default: 0.0]
#    injection_hosts: str [Default: '']
#    known_lists: str [Default: '']
#    labels: str [Default: '']
#    model: str [Default: '']
#    model_name: str [Default: 'tessvet']
#    near_misses: str [Default: 'noise']
#    preset: str [Default: 'default']
#    sectors: str [Default: '']
#    seed: int [Default: 0.0]
#    shard_count: int [Default: 4.0]
#    simulated_stars: int [Default: 0.0]
#    simulation_seed: int [Default: 0.0]
#    store: str [Default: 's3://tessvet/store']
# Outputs:
#    Output: str
components:
  comp-assemble-examples:
    executorLabel: exec-assemble-examples
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
        shards:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-begin-training:
    executorLabel: exec-begin-training
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
        simulations:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-check-training-form:
    executorLabel: exec-check-training-form
    inputDefinitions:
      parameters:
        archive:
          parameterType: STRING
        candidate_weight:
          parameterType: NUMBER_DOUBLE
        candidates:
          parameterType: STRING
        classes:
          parameterType: STRING
        cpu_image:
          parameterType: STRING
        cuda_image:
          parameterType: STRING
        data:
          parameterType: STRING
        epochs:
          parameterType: NUMBER_INTEGER
        fold_average:
          parameterType: STRING
        folds:
          parameterType: NUMBER_INTEGER
        folds_per_pod:
          parameterType: NUMBER_INTEGER
        global_blocks:
          parameterType: NUMBER_INTEGER
        gpus:
          parameterType: NUMBER_INTEGER
        injected_stars:
          parameterType: NUMBER_INTEGER
        injection_hosts:
          parameterType: STRING
        known_lists:
          parameterType: STRING
        labels:
          parameterType: STRING
        model:
          parameterType: STRING
        model_name:
          parameterType: STRING
        near_misses:
          parameterType: STRING
        preset:
          parameterType: STRING
        sectors:
          parameterType: STRING
        seed:
          parameterType: NUMBER_INTEGER
        shard_count:
          parameterType: NUMBER_INTEGER
        simulated_stars:
          parameterType: NUMBER_INTEGER
        simulation_seed:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        form:
          parameterType: STRING
        gpus:
          parameterType: STRING
        image:
          parameterType: STRING
  comp-evaluate-model:
    executorLabel: exec-evaluate-model
    inputDefinitions:
      parameters:
        groups:
          parameterType: LIST
    outputDefinitions:
      artifacts:
        confusion_matrix:
          artifactType:
            schemaTitle: system.ClassificationMetrics
            schemaVersion: 0.0.1
        metrics:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        roc_curve:
          artifactType:
            schemaTitle: system.ClassificationMetrics
            schemaVersion: 0.0.1
  comp-for-loop-1:
    dag:
      tasks:
        simulate-shard:
          cachingOptions: {}
          componentRef:
            name: comp-simulate-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--gather-data-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
            policy: POLICY_ALWAYS
          taskInfo:
            name: Simulate one shard
    inputDefinitions:
      parameters:
        pipelinechannel--gather-data-Output:
          parameterType: LIST
        pipelinechannel--gather-data-Output-loop-item:
          parameterType: STRING
  comp-for-loop-2:
    dag:
      tasks:
        training-views-shard:
          cachingOptions: {}
          componentRef:
            name: comp-training-views-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--begin-training-Output-loop-item
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 2
            policy: POLICY_ALWAYS
          taskInfo:
            name: Measure one shard
    inputDefinitions:
      parameters:
        pipelinechannel--begin-training-Output:
          parameterType: LIST
        pipelinechannel--begin-training-Output-loop-item:
          parameterType: STRING
  comp-for-loop-3:
    dag:
      tasks:
        train-members:
          cachingOptions: {}
          componentRef:
            name: comp-train-members
          inputs:
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--check-training-form-gpus'']}}'
              base_image:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--check-training-form-image'']}}'
              gpus:
                componentInputParameter: pipelinechannel--check-training-form-gpus
              group:
                componentInputParameter: pipelinechannel--assemble-examples-Output-loop-item
              image:
                componentInputParameter: pipelinechannel--check-training-form-image
              pipelinechannel--check-training-form-gpus:
                componentInputParameter: pipelinechannel--check-training-form-gpus
              pipelinechannel--check-training-form-image:
                componentInputParameter: pipelinechannel--check-training-form-image
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 2592000s
            maxRetryCount: 8
            policy: POLICY_ALWAYS
          taskInfo:
            name: Train some folds
    inputDefinitions:
      parameters:
        pipelinechannel--assemble-examples-Output:
          parameterType: LIST
        pipelinechannel--assemble-examples-Output-loop-item:
          parameterType: STRING
        pipelinechannel--check-training-form-gpus:
          parameterType: STRING
        pipelinechannel--check-training-form-image:
          parameterType: STRING
  comp-gather-data:
    executorLabel: exec-gather-data
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-register-model:
    executorLabel: exec-register-model
    inputDefinitions:
      parameters:
        form:
          parameterType: STRING
        groups:
          parameterType: LIST
    outputDefinitions:
      artifacts:
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: STRING
  comp-simulate-shard:
    executorLabel: exec-simulate-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
  comp-train-members:
    executorLabel: exec-train-members
    inputDefinitions:
      parameters:
        gpus:
          parameterType: STRING
        group:
          parameterType: STRING
        image:
          parameterType: STRING
  comp-training-views-shard:
    executorLabel: exec-training-views-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-assemble-examples:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - assemble_examples
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef assemble_examples(form: str, shards: list[str]) -> list[str]:\n\
          \    \"\"\"Label the views, split the stars into a test set and folds, and\
          \ group the folds.\"\"\"\n    from tessvet.stages.pipeline import training\n\
          \n    return training.split(form, shards)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-begin-training:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - begin_training
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef begin_training(form: str, simulations: list[str]) -> list[str]:\n\
          \    \"\"\"List the data, and start the run in MLflow.\"\"\"\n    from tessvet.stages.pipeline\
          \ import training\n\n    return training.list_data(form, simulations)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-check-training-form:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_training_form
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_training_form(\n    data: str,\n    sectors: str,\n   \
          \ known_lists: str,\n    labels: str,\n    candidates: str,\n    model:\
          \ str,\n    simulated_stars: int,\n    injected_stars: int,\n    injection_hosts:\
          \ str,\n    simulation_seed: int,\n    preset: str,\n    classes: str,\n\
          \    folds: int,\n    epochs: int,\n    seed: int,\n    candidate_weight:\
          \ float,\n    near_misses: str,\n    fold_average: str,\n    global_blocks:\
          \ int,\n    gpus: int,\n    folds_per_pod: int,\n    shard_count: int,\n\
          \    model_name: str,\n    store: str,\n    archive: str,\n    cpu_image:\
          \ str,\n    cuda_image: str,\n) -> NamedTuple(\"Checked\", [(\"form\", str),\
          \ (\"gpus\", str), (\"image\", str)]):  # type: ignore[valid-type]\n   \
          \ \"\"\"Check every field, and say what the training pods ask for.\"\"\"\
          \n    fields = {name: value for name, value in locals().items() if not name.endswith(\"\
          _image\")}\n    from tessvet.stages.pipeline import training\n\n    # KFP\
          \ reads a pod's count of GPUs only from a string, and leaves an empty one\
          \ out.\n    return training.check_form(fields), *((str(int(gpus)), cuda_image)\
          \ if gpus else (\"\", cpu_image))\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.25
          memoryLimit: 17.179869184
          memoryRequest: 0.536870912
          resourceCpuLimit: '2'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 512Mi
    exec-evaluate-model:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate_model
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate_model(\n    groups: list[str],\n    metrics: Output[Metrics],\n\
          \    roc_curve: Output[ClassificationMetrics],\n    confusion_matrix: Output[ClassificationMetrics],\n\
          \    report: Output[HTML],\n) -> None:\n    \"\"\"Join the members into\
          \ an ensemble, and measure it on stars that they did not see.\"\"\"\n  \
          \  from tessvet.stages.pipeline import training\n\n    found = training.evaluate(groups,\
          \ metrics, report)\n    if found.main:\n        roc_curve.log_roc_curve(found.roc.fpr,\
          \ found.roc.tpr, found.roc.thresholds)\n        confusion_matrix.log_confusion_matrix(found.confusion.classes,\
          \ found.confusion.matrix)\n        roc_curve.metadata[\"measured_on\"] =\
          \ confusion_matrix.metadata[\"measured_on\"] = training.rows_of(found.main[0])\n\
          \n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-gather-data:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather_data
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather_data(form: str) -> list[str]:\n    \"\"\"Download real\
          \ sectors and the known lists, and plan the simulations and injections.\"\
          \"\"\n    from tessvet.stages.pipeline import training\n\n    return training.gather_data(form)\n\
          \n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-register-model:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register_model
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register_model(form: str, groups: list[str], summary: Output[Markdown])\
          \ -> str:\n    \"\"\"Register the ensemble in MLflow, as champion or challenger.\
          \ Returns its URI.\"\"\"\n    from tessvet.stages.pipeline import training\n\
          \n    return training.register_model(form, groups, summary)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-simulate-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - simulate_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef simulate_shard(shard: str) -> None:\n    \"\"\"Simulate one shard's\
          \ stars, straight to views.\"\"\"\n    from tessvet.stages.pipeline import\
          \ training\n\n    training.simulate(shard)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.5
          memoryLimit: 4.294967296
          memoryRequest: 1.073741824
          resourceCpuLimit: '2'
          resourceCpuRequest: 500m
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 1Gi
    exec-train-members:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train_members
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train_members(group: str, gpus: str, image: str) -> None:\n \
          \   \"\"\"Train a group of folds. A second try resumes from the checkpoints\
          \ in the store.\n\n    `gpus` and `image` are for the pod: KFP passes a\
          \ value into a loop only if a step there takes it.\n    \"\"\"\n    from\
          \ tessvet.stages.pipeline import training\n\n    training.train(group)\n\
          \n"
        image: '{{$.inputs.parameters[''pipelinechannel--check-training-form-image'']}}'
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-training-form-gpus'']}}'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-training-views-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - training_views_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef training_views_shard(shard: str) -> None:\n    \"\"\"Make the\
          \ views of one shard's stars.\"\"\"\n    from tessvet.stages.pipeline import\
          \ training\n\n    training.measure(shard)\n\n"
        image: localhost/tessvet:0.2.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.5
          memoryLimit: 4.294967296
          memoryRequest: 1.073741824
          resourceCpuLimit: '2'
          resourceCpuRequest: 500m
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 1Gi
pipelineInfo:
  description: 'Train an ensemble on any mix of stored data, real sectors, simulations
    and injections, and register it. Example: sectors 14, 15 and simulated_stars 20000.
    To fine-tune the champion on your verdicts, add labels s3://tessvet/verdicts.csv
    and model models:/tessvet@champion. With 0, folds and epochs are the preset''s.'
  name: tessvet-training
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: register-model
    tasks:
      assemble-examples:
        cachingOptions: {}
        componentRef:
          name: comp-assemble-examples
        dependentTasks:
        - begin-training
        - check-training-form
        - for-loop-2
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: form
                producerTask: check-training-form
            shards:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: begin-training
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Label and split
      begin-training:
        cachingOptions: {}
        componentRef:
          name: comp-begin-training
        dependentTasks:
        - check-training-form
        - for-loop-1
        - gather-data
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: form
                producerTask: check-training-form
            simulations:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: gather-data
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: List the data
      check-training-form:
        cachingOptions: {}
        componentRef:
          name: comp-check-training-form
        inputs:
          parameters:
            archive:
              componentInputParameter: archive
            candidate_weight:
              componentInputParameter: candidate_weight
            candidates:
              componentInputParameter: candidates
            classes:
              componentInputParameter: classes
            cpu_image:
              runtimeValue:
                constant: localhost/tessvet:0.2.0
            cuda_image:
              runtimeValue:
                constant: localhost/tessvet:0.2.0-cuda
            data:
              componentInputParameter: data
            epochs:
              componentInputParameter: epochs
            fold_average:
              componentInputParameter: fold_average
            folds:
              componentInputParameter: folds
            folds_per_pod:
              componentInputParameter: folds_per_pod
            global_blocks:
              componentInputParameter: global_blocks
            gpus:
              componentInputParameter: gpus
            injected_stars:
              componentInputParameter: injected_stars
            injection_hosts:
              componentInputParameter: injection_hosts
            known_lists:
              componentInputParameter: known_lists
            labels:
              componentInputParameter: labels
            model:
              componentInputParameter: model
            model_name:
              componentInputParameter: model_name
            near_misses:
              componentInputParameter: near_misses
            preset:
              componentInputParameter: preset
            sectors:
              componentInputParameter: sectors
            seed:
              componentInputParameter: seed
            shard_count:
              componentInputParameter: shard_count
            simulated_stars:
              componentInputParameter: simulated_stars
            simulation_seed:
              componentInputParameter: simulation_seed
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ON_ERROR
        taskInfo:
          name: Check the form
      evaluate-model:
        cachingOptions: {}
        componentRef:
          name: comp-evaluate-model
        dependentTasks:
        - assemble-examples
        - for-loop-3
        inputs:
          parameters:
            groups:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble-examples
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Calibrate and evaluate
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - gather-data
        inputs:
          parameters:
            pipelinechannel--gather-data-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: gather-data
        parameterIterator:
          itemInput: pipelinechannel--gather-data-Output-loop-item
          items:
            inputParameter: pipelinechannel--gather-data-Output
        taskInfo:
          name: Simulate stars
      for-loop-2:
        componentRef:
          name: comp-for-loop-2
        dependentTasks:
        - begin-training
        inputs:
          parameters:
            pipelinechannel--begin-training-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: begin-training
        parameterIterator:
          itemInput: pipelinechannel--begin-training-Output-loop-item
          items:
            inputParameter: pipelinechannel--begin-training-Output
        taskInfo:
          name: Measure the signals
      for-loop-3:
        componentRef:
          name: comp-for-loop-3
        dependentTasks:
        - assemble-examples
        - check-training-form
        inputs:
          parameters:
            pipelinechannel--assemble-examples-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble-examples
            pipelinechannel--check-training-form-gpus:
              taskOutputParameter:
                outputParameterKey: gpus
                producerTask: check-training-form
            pipelinechannel--check-training-form-image:
              taskOutputParameter:
                outputParameterKey: image
                producerTask: check-training-form
        parameterIterator:
          itemInput: pipelinechannel--assemble-examples-Output-loop-item
          items:
            inputParameter: pipelinechannel--assemble-examples-Output
        taskInfo:
          name: Train
      gather-data:
        cachingOptions: {}
        componentRef:
          name: comp-gather-data
        dependentTasks:
        - check-training-form
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: form
                producerTask: check-training-form
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Download real sectors
      register-model:
        cachingOptions: {}
        componentRef:
          name: comp-register-model
        dependentTasks:
        - assemble-examples
        - check-training-form
        - evaluate-model
        inputs:
          parameters:
            form:
              taskOutputParameter:
                outputParameterKey: form
                producerTask: check-training-form
            groups:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble-examples
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 2592000s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: Register and show the results
  inputDefinitions:
    parameters:
      archive:
        defaultValue: ''
        description: Type the URL of a mirror of the archive, or nothing for MAST.
        isOptional: true
        parameterType: STRING
      candidate_weight:
        defaultValue: 0.5
        description: Type the weight of an undecided candidate as a planet, from 0
          to 1.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      candidates:
        defaultValue: ''
        description: Type the path of a table of your signals (tic_id, period_days,
          epoch_btjd, duration_hours), or nothing.
        isOptional: true
        parameterType: STRING
      classes:
        defaultValue: ''
        description: Type the class counts to train a model for, out of 2, 3 and 4,
          or nothing for the preset's.
        isOptional: true
        parameterType: STRING
      data:
        defaultValue: ''
        description: Type folders of files with truth tables, of stored views or of
          real files, or nothing.
        isOptional: true
        parameterType: STRING
      epochs:
        defaultValue: 0.0
        description: Type the most passes over the data, or 0 for the preset's.
        isOptional: true
        parameterType: NUMBER_INTEGER
      fold_average:
        defaultValue: mean
        description: 'Type how the folds'' scores are joined: mean or median.'
        isOptional: true
        literals:
        - mean
        - median
        parameterType: STRING
      folds:
        defaultValue: 0.0
        description: Type how many members each model has, from 2 to 32, or 0 for
          the preset's.
        isOptional: true
        parameterType: NUMBER_INTEGER
      folds_per_pod:
        defaultValue: 1.0
        description: Type how many folds share one pod and its GPUs, at least 1.
        isOptional: true
        parameterType: NUMBER_INTEGER
      global_blocks:
        defaultValue: 4.0
        description: Type how many blocks the paper's global tower has, from 1 to
          7.
        isOptional: true
        parameterType: NUMBER_INTEGER
      gpus:
        defaultValue: 0.0
        description: Type the GPUs of each training pod, up to 16, or 0 for CPUs.
        isOptional: true
        parameterType: NUMBER_INTEGER
      injected_stars:
        defaultValue: 0.0
        description: Type how many stars to make by injection into injection_hosts,
          up to 10,000,000.
        isOptional: true
        parameterType: NUMBER_INTEGER
      injection_hosts:
        defaultValue: ''
        description: Type folders of real light curves to inject into, with their
          TCE tables, or nothing.
        isOptional: true
        parameterType: STRING
      known_lists:
        defaultValue: ''
        description: Type the paths of TOI, community-candidate or eclipsing-binary
          lists, or nothing.
        isOptional: true
        parameterType: STRING
      labels:
        defaultValue: ''
        description: Type the paths of your own labels or verdicts, which overrule
          the lists, or nothing.
        isOptional: true
        parameterType: STRING
      model:
        defaultValue: ''
        description: Type a model to fine-tune, such as models:/tessvet@champion,
          or nothing to start afresh.
        isOptional: true
        parameterType: STRING
      model_name:
        defaultValue: tessvet
        description: Type the name to register under, of letters, digits, dots and
          dashes.
        isOptional: true
        parameterType: STRING
      near_misses:
        defaultValue: noise
        description: 'Type what a TCE that only just misses a true signal is: noise,
          count (as that signal) or leave_out.'
        isOptional: true
        literals:
        - noise
        - count
        - leave_out
        parameterType: STRING
      preset:
        defaultValue: default
        description: Type one of default, paper, paper-fast, xs.
        isOptional: true
        literals:
        - default
        - paper
        - paper-fast
        - xs
        parameterType: STRING
      sectors:
        defaultValue: ''
        description: Type real sectors to download, at about 7 GB each, as in 14,
          15, 20-22, or nothing.
        isOptional: true
        parameterType: STRING
      seed:
        defaultValue: 0.0
        description: Type a seed for the training, from 0 up.
        isOptional: true
        parameterType: NUMBER_INTEGER
      shard_count:
        defaultValue: 4.0
        description: Type how many pods share the stars, from 1 to 64.
        isOptional: true
        parameterType: NUMBER_INTEGER
      simulated_stars:
        defaultValue: 0.0
        description: Type how many stars to simulate, up to 10,000,000; with no other
          data 0 means 10,000.
        isOptional: true
        parameterType: NUMBER_INTEGER
      simulation_seed:
        defaultValue: 0.0
        description: Type a seed for the simulated and injected stars, from 0 to 9998.
        isOptional: true
        parameterType: NUMBER_INTEGER
      store:
        defaultValue: s3://tessvet/store
        description: Type the s3://BUCKET/PREFIX for downloads, work files and results,
          with no keys.
        isOptional: true
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-assemble-examples:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-begin-training:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-check-training-form:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-model:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-data:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-register-model:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-simulate-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-train-members:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-training-views-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: TESSVET_STORE_AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: TESSVET_STORE_AWS_DEFAULT_REGION
            optional: true
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: TESSVET_STORE_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: TESSVET_STORE_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: true
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
