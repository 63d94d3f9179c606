# PIPELINE DEFINITION
# Name: tessvet-training
# Description: Train an ensemble on any mix of stored data, real sectors, simulations and injections, and register it.
# Inputs:
#    archive: str [Default: '']
#    average: str [Default: 'mean']
#    candidate_weight: float [Default: 0.5]
#    classes: list [Default: []]
#    data: list [Default: []]
#    epochs: int [Default: 0.0]
#    folds: int [Default: 0.0]
#    folds_per_pod: int [Default: 1.0]
#    global_blocks: int [Default: 4.0]
#    gpus: int [Default: 0.0]
#    hosts: list [Default: []]
#    injected_stars: int [Default: 0.0]
#    known: list [Default: []]
#    labels: list [Default: []]
#    model_name: str [Default: 'tessvet']
#    near_misses: str [Default: 'noise']
#    preset: str [Default: 'default']
#    sectors: list [Default: []]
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
        folds_per_pod:
          parameterType: NUMBER_INTEGER
        work:
          parameterType: STRING
    outputDefinitions:
      parameters:
        examples:
          parameterType: NUMBER_INTEGER
        groups:
          parameterType: LIST
  comp-begin-training:
    executorLabel: exec-begin-training
    inputDefinitions:
      parameters:
        average:
          parameterType: STRING
        candidate_weight:
          parameterType: NUMBER_DOUBLE
        classes:
          parameterType: LIST
        data:
          parameterType: LIST
        epochs:
          parameterType: NUMBER_INTEGER
        folds:
          parameterType: NUMBER_INTEGER
        global_blocks:
          parameterType: NUMBER_INTEGER
        known:
          parameterType: LIST
        labels:
          parameterType: LIST
        model_name:
          parameterType: STRING
        near_misses:
          parameterType: STRING
        preset:
          parameterType: STRING
        seed:
          parameterType: NUMBER_INTEGER
        shard_count:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        shards:
          parameterType: LIST
        work:
          parameterType: STRING
  comp-build-model:
    executorLabel: exec-build-model
    inputDefinitions:
      parameters:
        work:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-condition-1:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          inputs:
            parameters:
              pipelinechannel--count:
                componentInputParameter: pipelinechannel--count
              pipelinechannel--shard_count:
                componentInputParameter: pipelinechannel--shard_count
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
              pipelinechannel--simulations:
                componentInputParameter: pipelinechannel--simulations
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: each-simulation-shard
    inputDefinitions:
      parameters:
        pipelinechannel--count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shard_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--simulations:
          parameterType: STRUCT
  comp-condition-3:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2-2
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--groups:
                componentInputParameter: pipelinechannel--groups
              pipelinechannel--work:
                componentInputParameter: pipelinechannel--work
          parameterIterator:
            itemInput: pipelinechannel--groups-loop-item
            items:
              inputParameter: pipelinechannel--groups
          taskInfo:
            name: each-gpu-group
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: NUMBER_INTEGER
        pipelinechannel--groups:
          parameterType: LIST
        pipelinechannel--work:
          parameterType: STRING
  comp-condition-4:
    dag:
      tasks:
        for-loop-5:
          componentRef:
            name: comp-for-loop-5
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--groups:
                componentInputParameter: pipelinechannel--groups
              pipelinechannel--work:
                componentInputParameter: pipelinechannel--work
          parameterIterator:
            itemInput: pipelinechannel--groups-loop-item
            items:
              inputParameter: pipelinechannel--groups
          taskInfo:
            name: each-cpu-group
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: NUMBER_INTEGER
        pipelinechannel--groups:
          parameterType: LIST
        pipelinechannel--work:
          parameterType: STRING
  comp-condition-branches-1:
    dag:
      tasks:
        condition-3:
          componentRef:
            name: comp-condition-3
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--groups:
                componentInputParameter: pipelinechannel--groups
              pipelinechannel--work:
                componentInputParameter: pipelinechannel--work
          taskInfo:
            name: on-gpus
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--gpus']) > 0
        condition-4:
          componentRef:
            name: comp-condition-4
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--groups:
                componentInputParameter: pipelinechannel--groups
              pipelinechannel--work:
                componentInputParameter: pipelinechannel--work
          taskInfo:
            name: on-cpus
          triggerPolicy:
            condition: '!(int(inputs.parameter_values[''pipelinechannel--gpus''])
              > 0)'
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: NUMBER_INTEGER
        pipelinechannel--groups:
          parameterType: LIST
        pipelinechannel--work:
          parameterType: STRING
  comp-evaluate-model:
    executorLabel: exec-evaluate-model
    inputDefinitions:
      parameters:
        work:
          parameterType: STRING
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
  comp-fetch-sectors:
    executorLabel: exec-fetch-sectors
    inputDefinitions:
      parameters:
        archive:
          parameterType: STRING
        data:
          parameterType: LIST
        known:
          parameterType: LIST
        sectors:
          parameterType: LIST
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        data:
          parameterType: LIST
        known:
          parameterType: LIST
  comp-for-loop-1:
    dag:
      tasks:
        training-views-shard:
          cachingOptions: {}
          componentRef:
            name: comp-training-views-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
              work:
                componentInputParameter: pipelinechannel--work
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: training-views-shard
    inputDefinitions:
      parameters:
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
        pipelinechannel--work:
          parameterType: STRING
  comp-for-loop-2:
    dag:
      tasks:
        simulate-shard:
          cachingOptions: {}
          componentRef:
            name: comp-simulate-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
              shard_count:
                componentInputParameter: pipelinechannel--shard_count
              simulations:
                componentInputParameter: pipelinechannel--simulations
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: simulate-shard
    inputDefinitions:
      parameters:
        pipelinechannel--count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shard_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
        pipelinechannel--simulations:
          parameterType: STRUCT
  comp-for-loop-2-2:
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
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
              group:
                componentInputParameter: pipelinechannel--groups-loop-item
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              work:
                componentInputParameter: pipelinechannel--work
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 8
          taskInfo:
            name: train-members
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: NUMBER_INTEGER
        pipelinechannel--groups:
          parameterType: LIST
        pipelinechannel--groups-loop-item:
          parameterType: STRING
        pipelinechannel--work:
          parameterType: STRING
  comp-for-loop-5:
    dag:
      tasks:
        train-members-2:
          cachingOptions: {}
          componentRef:
            name: comp-train-members-2
          inputs:
            parameters:
              group:
                componentInputParameter: pipelinechannel--groups-loop-item
              work:
                componentInputParameter: pipelinechannel--work
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 8
          taskInfo:
            name: train-members-2
    inputDefinitions:
      parameters:
        pipelinechannel--gpus:
          parameterType: NUMBER_INTEGER
        pipelinechannel--groups:
          parameterType: LIST
        pipelinechannel--groups-loop-item:
          parameterType: STRING
        pipelinechannel--work:
          parameterType: STRING
  comp-make-views:
    dag:
      tasks:
        for-loop-1:
          componentRef:
            name: comp-for-loop-1
          inputs:
            parameters:
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--work:
                componentInputParameter: work
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: each-shard
    inputDefinitions:
      parameters:
        shards:
          parameterType: LIST
        work:
          parameterType: STRING
  comp-plan-simulations:
    executorLabel: exec-plan-simulations
    inputDefinitions:
      parameters:
        data:
          parameterType: LIST
        hosts:
          parameterType: LIST
        injected_stars:
          parameterType: NUMBER_INTEGER
        known:
          parameterType: LIST
        preset:
          parameterType: STRING
        seed:
          parameterType: NUMBER_INTEGER
        shard_count:
          parameterType: NUMBER_INTEGER
        simulated_stars:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
    outputDefinitions:
      parameters:
        count:
          parameterType: NUMBER_INTEGER
        data:
          parameterType: LIST
        shards:
          parameterType: LIST
        simulations:
          parameterType: STRUCT
  comp-register-model:
    executorLabel: exec-register-model
    inputDefinitions:
      parameters:
        name:
          parameterType: STRING
        work:
          parameterType: STRING
    outputDefinitions:
      parameters:
        alias:
          parameterType: STRING
        reason:
          parameterType: STRING
        uri:
          parameterType: STRING
  comp-simulate:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1
          inputs:
            parameters:
              pipelinechannel--count:
                componentInputParameter: count
              pipelinechannel--shard_count:
                componentInputParameter: shard_count
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--simulations:
                componentInputParameter: simulations
          taskInfo:
            name: stars-are-asked-for
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--count']) > 0
    inputDefinitions:
      parameters:
        count:
          parameterType: NUMBER_INTEGER
        shard_count:
          parameterType: NUMBER_INTEGER
        shards:
          parameterType: LIST
        simulations:
          parameterType: STRUCT
  comp-simulate-shard:
    executorLabel: exec-simulate-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
        shard_count:
          parameterType: NUMBER_INTEGER
        simulations:
          parameterType: STRUCT
  comp-train-folds:
    dag:
      tasks:
        condition-branches-1:
          componentRef:
            name: comp-condition-branches-1
          inputs:
            parameters:
              pipelinechannel--gpus:
                componentInputParameter: gpus
              pipelinechannel--groups:
                componentInputParameter: groups
              pipelinechannel--work:
                componentInputParameter: work
          taskInfo:
            name: condition-branches-1
    inputDefinitions:
      parameters:
        gpus:
          parameterType: NUMBER_INTEGER
        groups:
          parameterType: LIST
        work:
          parameterType: STRING
  comp-train-members:
    executorLabel: exec-train-members
    inputDefinitions:
      parameters:
        group:
          parameterType: STRING
        work:
          parameterType: STRING
  comp-train-members-2:
    executorLabel: exec-train-members-2
    inputDefinitions:
      parameters:
        group:
          parameterType: STRING
        work:
          parameterType: STRING
  comp-training-views-shard:
    executorLabel: exec-training-views-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
        work:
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
          \ *\n\ndef assemble_examples(work: str, folds_per_pod: int) -> NamedTuple(\"\
          Assembled\", groups=list[str], examples=int):  # type: ignore[valid-type]\n\
          \    \"\"\"Split the stars into a test set and folds, and group the folds.\"\
          \"\"\n    from tessvet.stages.train import steps as train\n\n    assembled\
          \ = train.assemble_examples(work, folds_per_group=folds_per_pod)\n    return\
          \ assembled.groups, assembled.examples\n\n"
        image: localhost/tessvet:0.1.0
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
          \ *\n\ndef begin_training(\n    store: str,\n    data: list[str],\n    known:\
          \ list[str],\n    labels: list[str],\n    preset: str,\n    classes: list[int],\n\
          \    folds: int,\n    epochs: int,\n    seed: int,\n    candidate_weight:\
          \ float,\n    near_misses: str,\n    average: str,\n    global_blocks: int,\n\
          \    model_name: str,\n    shard_count: int,\n) -> NamedTuple(\"Begun\"\
          , work=str, shards=list[str]):  # type: ignore[valid-type]\n    \"\"\"Check\
          \ the settings and the registry, and list the data.\"\"\"\n    from tessvet.models.description\
          \ import Average, NearMisses\n    from tessvet.stages.train import register\n\
          \    from tessvet.stages.train import steps as train\n    from tessvet.training.settings\
          \ import TrainingSettings\n\n    register.check_registry(store, model_name)\n\
          \    settings = TrainingSettings(\n        known=tuple(known),\n       \
          \ labels=tuple(labels),\n        preset=preset,\n        classes=tuple(int(count)\
          \ for count in classes) or None,  # lists hold floats\n        folds=int(folds)\
          \ or None,\n        epochs=int(epochs) or None,\n        seed=int(seed),\n\
          \        candidate_weight=float(candidate_weight),\n        near_misses=NearMisses(near_misses),\n\
          \        average=Average(average),\n        global_blocks=int(global_blocks),\n\
          \        shard_count=int(shard_count),\n    )\n    begun = train.begin_training(store,\
          \ data, settings)\n    return begun.work, begun.shards\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-build-model:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - build_model
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef build_model(work: str) -> str:\n    \"\"\"Join the members into\
          \ an ensemble. Returns its folder.\"\"\"\n    from tessvet.stages.train\
          \ import steps as train\n\n    return train.build_model(work)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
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
          \ *\n\ndef evaluate_model(\n    work: str,\n    metrics: Output[Metrics],\n\
          \    roc_curve: Output[ClassificationMetrics],\n    confusion_matrix: Output[ClassificationMetrics],\n\
          \    report: Output[HTML],\n) -> None:\n    \"\"\"Measure the ensemble on\
          \ the test set.\"\"\"\n    from pathlib import Path\n\n    from tessvet\
          \ import storage\n    from tessvet.stages.train.evaluate import evaluate_training\n\
          \n    evaluated = evaluate_training(work)\n    found = evaluated.result\n\
          \    for name, value in found.metrics.items():\n        metrics.log_metric(name,\
          \ value)\n    roc_curve.log_roc_curve(found.roc.fpr, found.roc.tpr, found.roc.thresholds)\n\
          \    confusion_matrix.log_confusion_matrix(found.confusion.classes, found.confusion.matrix)\n\
          \    Path(report.path).write_bytes(storage.read_bytes(evaluated.report))\n\
          \n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-fetch-sectors:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fetch_sectors
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fetch_sectors(store: str, sectors: list[int], archive: str, data:\
          \ list[str], known: list[str]) -> NamedTuple(  # type: ignore[valid-type]\n\
          \    \"Fetched\", data=list[str], known=list[str]\n):\n    \"\"\"Download\
          \ real sectors and the known lists, and add their places to the user's own.\"\
          \"\"\n    import logging\n\n    from tessvet.stages.train import sources\n\
          \n    logging.getLogger(\"httpx\").setLevel(logging.WARNING)  # or it logs\
          \ each of thousands of requests\n    fetched_data, fetched_known = sources.fetch_sectors(store,\
          \ sectors, archive)\n    return data + fetched_data, known + fetched_known\n\
          \n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-plan-simulations:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_simulations
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_simulations(\n    store: str,\n    data: list[str],\n  \
          \  simulated_stars: int,\n    injected_stars: int,\n    hosts: list[str],\n\
          \    known: list[str],\n    seed: int,\n    preset: str,\n    shard_count:\
          \ int,\n) -> NamedTuple(\"Planned\", data=list[str], simulations=dict, shards=list[str],\
          \ count=int):  # type: ignore[valid-type]\n    \"\"\"Say which simulations\
          \ and injections are to be made, and where.\"\"\"\n    from tessvet.stages.train\
          \ import sources\n\n    plan = sources.plan_simulations(\n        store,\n\
          \        data,\n        simulated_stars=simulated_stars,\n        injected_stars=injected_stars,\n\
          \        hosts=hosts,\n        known=known,\n        seed=seed,\n      \
          \  preset=preset,\n        shard_count=shard_count,\n    )\n    simulations\
          \ = {kind: simulation.to_parameter() for kind, simulation in plan.simulations.items()}\n\
          \    return plan.data, simulations, plan.shards, len(plan.shards)\n\n"
        image: localhost/tessvet:0.1.0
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
          \ *\n\ndef register_model(work: str, name: str) -> NamedTuple(\"Registered\"\
          , uri=str, alias=str, reason=str):  # type: ignore[valid-type]\n    \"\"\
          \"Register the ensemble in MLflow, as champion or challenger.\"\"\"\n  \
          \  from tessvet.stages.train.register import register_training\n\n    registered\
          \ = register_training(work, name=name)\n    return registered.uri, registered.alias,\
          \ registered.reason\n\n"
        image: localhost/tessvet:0.1.0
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
          \ *\n\ndef simulate_shard(simulations: dict, shard: str, shard_count: int)\
          \ -> None:  # type: ignore[type-arg]\n    \"\"\"Simulate one shard's stars,\
          \ straight to views.\"\"\"\n    from tessvet.stages.train.sources import\
          \ simulate_planned_shard\n\n    simulate_planned_shard(simulations, shard,\
          \ shard_count)\n\n"
        image: localhost/tessvet:0.1.0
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
          \ *\n\ndef train_members(work: str, group: str) -> None:\n    \"\"\"Train\
          \ a group of folds. A second try resumes from the checkpoints in the store.\"\
          \"\"\n    from tessvet.stages.train import steps as train\n\n    train.train_members(work,\
          \ group)\n\n"
        image: localhost/tessvet:0.1.0-cuda
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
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
    exec-train-members-2:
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
          \ *\n\ndef train_members(work: str, group: str) -> None:\n    \"\"\"Train\
          \ a group of folds. A second try resumes from the checkpoints in the store.\"\
          \"\"\n    from tessvet.stages.train import steps as train\n\n    train.train_members(work,\
          \ group)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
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
          \ *\n\ndef training_views_shard(work: str, shard: str) -> None:\n    \"\"\
          \"Make and label the views of one shard's stars.\"\"\"\n    from tessvet.stages.train\
          \ import steps as train\n\n    train.training_views_shard(work, int(shard))\n\
          \n"
        image: localhost/tessvet:0.1.0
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
  description: Train an ensemble on any mix of stored data, real sectors, simulations
    and injections, and register it.
  name: tessvet-training
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: uri
            producerSubtask: register-model
    tasks:
      assemble-examples:
        cachingOptions: {}
        componentRef:
          name: comp-assemble-examples
        dependentTasks:
        - begin-training
        - make-views
        inputs:
          parameters:
            folds_per_pod:
              componentInputParameter: folds_per_pod
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: assemble-examples
      begin-training:
        cachingOptions: {}
        componentRef:
          name: comp-begin-training
        dependentTasks:
        - fetch-sectors
        - plan-simulations
        - simulate
        inputs:
          parameters:
            average:
              componentInputParameter: average
            candidate_weight:
              componentInputParameter: candidate_weight
            classes:
              componentInputParameter: classes
            data:
              taskOutputParameter:
                outputParameterKey: data
                producerTask: plan-simulations
            epochs:
              componentInputParameter: epochs
            folds:
              componentInputParameter: folds
            global_blocks:
              componentInputParameter: global_blocks
            known:
              taskOutputParameter:
                outputParameterKey: known
                producerTask: fetch-sectors
            labels:
              componentInputParameter: labels
            model_name:
              componentInputParameter: model_name
            near_misses:
              componentInputParameter: near_misses
            preset:
              componentInputParameter: preset
            seed:
              componentInputParameter: seed
            shard_count:
              componentInputParameter: shard_count
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: begin-training
      build-model:
        cachingOptions: {}
        componentRef:
          name: comp-build-model
        dependentTasks:
        - begin-training
        - train-folds
        inputs:
          parameters:
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: build-model
      evaluate-model:
        cachingOptions: {}
        componentRef:
          name: comp-evaluate-model
        dependentTasks:
        - begin-training
        - build-model
        inputs:
          parameters:
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: evaluate-model
      fetch-sectors:
        cachingOptions: {}
        componentRef:
          name: comp-fetch-sectors
        inputs:
          parameters:
            archive:
              componentInputParameter: archive
            data:
              componentInputParameter: data
            known:
              componentInputParameter: known
            sectors:
              componentInputParameter: sectors
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: fetch-sectors
      make-views:
        cachingOptions: {}
        componentRef:
          name: comp-make-views
        dependentTasks:
        - begin-training
        inputs:
          parameters:
            shards:
              taskOutputParameter:
                outputParameterKey: shards
                producerTask: begin-training
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        taskInfo:
          name: make-views
      plan-simulations:
        cachingOptions: {}
        componentRef:
          name: comp-plan-simulations
        dependentTasks:
        - fetch-sectors
        inputs:
          parameters:
            data:
              taskOutputParameter:
                outputParameterKey: data
                producerTask: fetch-sectors
            hosts:
              componentInputParameter: hosts
            injected_stars:
              componentInputParameter: injected_stars
            known:
              taskOutputParameter:
                outputParameterKey: known
                producerTask: fetch-sectors
            preset:
              componentInputParameter: preset
            seed:
              componentInputParameter: simulation_seed
            shard_count:
              componentInputParameter: shard_count
            simulated_stars:
              componentInputParameter: simulated_stars
            store:
              componentInputParameter: store
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: plan-simulations
      register-model:
        cachingOptions: {}
        componentRef:
          name: comp-register-model
        dependentTasks:
        - begin-training
        - evaluate-model
        inputs:
          parameters:
            name:
              componentInputParameter: model_name
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: register-model
      simulate:
        cachingOptions: {}
        componentRef:
          name: comp-simulate
        dependentTasks:
        - plan-simulations
        inputs:
          parameters:
            count:
              taskOutputParameter:
                outputParameterKey: count
                producerTask: plan-simulations
            shard_count:
              componentInputParameter: shard_count
            shards:
              taskOutputParameter:
                outputParameterKey: shards
                producerTask: plan-simulations
            simulations:
              taskOutputParameter:
                outputParameterKey: simulations
                producerTask: plan-simulations
        taskInfo:
          name: simulate
      train-folds:
        cachingOptions: {}
        componentRef:
          name: comp-train-folds
        dependentTasks:
        - assemble-examples
        - begin-training
        inputs:
          parameters:
            gpus:
              componentInputParameter: gpus
            groups:
              taskOutputParameter:
                outputParameterKey: groups
                producerTask: assemble-examples
            work:
              taskOutputParameter:
                outputParameterKey: work
                producerTask: begin-training
        taskInfo:
          name: train-folds
  inputDefinitions:
    parameters:
      archive:
        defaultValue: ''
        description: URL of a mirror to download the sectors from. Empty for MAST.
        isOptional: true
        parameterType: STRING
      average:
        defaultValue: mean
        description: 'How the folds'' scores are joined: mean or median.'
        isOptional: true
        parameterType: STRING
      candidate_weight:
        defaultValue: 0.5
        description: Weight of an undecided candidate as a planet, from 0 to 1.
        isOptional: true
        parameterType: NUMBER_DOUBLE
      classes:
        defaultValue: []
        description: Class counts to train a model for, from 2, 3 and 4, as in [2,
          3]. Empty for the preset's.
        isOptional: true
        parameterType: LIST
      data:
        defaultValue: []
        description: Folders with truth tables (such as TSOP-301), stored views, or
          real files, as in ["s3://tessvet/tsop"].
        isOptional: true
        parameterType: LIST
      epochs:
        defaultValue: 0.0
        description: Most passes over the data. 0 for the preset's.
        isOptional: true
        parameterType: NUMBER_INTEGER
      folds:
        defaultValue: 0.0
        description: Members of each model. 0 for the preset's.
        isOptional: true
        parameterType: NUMBER_INTEGER
      folds_per_pod:
        defaultValue: 1.0
        description: Folds that share one pod and its GPUs.
        isOptional: true
        parameterType: NUMBER_INTEGER
      global_blocks:
        defaultValue: 4.0
        description: Blocks in the global tower of the paper's network, from 1 to
          7.
        isOptional: true
        parameterType: NUMBER_INTEGER
      gpus:
        defaultValue: 0.0
        description: GPUs for each training pod. 0 trains on CPUs.
        isOptional: true
        parameterType: NUMBER_INTEGER
      hosts:
        defaultValue: []
        description: Folders of real light curves to inject into, with the TCE tables
          whose signals to mask.
        isOptional: true
        parameterType: LIST
      injected_stars:
        defaultValue: 0.0
        description: Stars to make by injecting signals into the hosts. 0 for none.
        isOptional: true
        parameterType: NUMBER_INTEGER
      known:
        defaultValue: []
        description: TOI, community-candidate or eclipsing-binary lists that label
          real TCEs and are masked in hosts.
        isOptional: true
        parameterType: LIST
      labels:
        defaultValue: []
        description: Your own CSV files of labels, which add to the lists and overrule
          them.
        isOptional: true
        parameterType: LIST
      model_name:
        defaultValue: tessvet
        description: The name in MLflow's registry.
        isOptional: true
        parameterType: STRING
      near_misses:
        defaultValue: noise
        description: 'What a TCE that only just misses a true signal is: noise, count
          (as that signal) or leave_out.'
        isOptional: true
        parameterType: STRING
      preset:
        defaultValue: default
        description: default, paper, paper-fast or xs.
        isOptional: true
        parameterType: STRING
      sectors:
        defaultValue: []
        description: Real sectors to download and label from the archive's known lists,
          as in [14, 15]. About 7 GB each.
        isOptional: true
        parameterType: LIST
      seed:
        defaultValue: 0.0
        description: The same seed gives the same split and the same weights.
        isOptional: true
        parameterType: NUMBER_INTEGER
      shard_count:
        defaultValue: 4.0
        description: Pods that share simulation and preprocessing, from 1 to 64.
        isOptional: true
        parameterType: NUMBER_INTEGER
      simulated_stars:
        defaultValue: 0.0
        description: Stars to simulate from nothing; each gives about one TCE. With
          no source at all, 10,000.
        isOptional: true
        parameterType: NUMBER_INTEGER
      simulation_seed:
        defaultValue: 0.0
        description: The same seed gives the same simulated and injected stars, from
          0 to 9998.
        isOptional: true
        parameterType: NUMBER_INTEGER
      store:
        defaultValue: s3://tessvet/store
        description: The s3:// prefix for data and checkpoints. Keys come from the
          cluster's secret; never type one here.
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-build-model:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-fetch-sectors:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-plan-simulations:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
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
        exec-train-members-2:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-training-views-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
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
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
